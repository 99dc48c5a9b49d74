// Package memo remembers answers that take time to work out.
package memo

// A Map holds the answer to each question that has been asked. The zero value is ready for use.
type Map[Question comparable, Answer any] map[Question]Answer

// Of returns the answer to a question, which it works out only the first time.
func (m *Map[Question, Answer]) Of(q Question, workOut func() Answer) Answer {
	answer, known := (*m)[q]
	if known {
		return answer
	}
	answer = workOut()
	if *m == nil {
		*m = Map[Question, Answer]{}
	}
	(*m)[q] = answer
	return answer
}
