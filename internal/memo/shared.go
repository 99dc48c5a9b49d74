package memo

import "sync"

// A Shared is a Map that is safe for concurrent use. An answer may be worked out twice, but all who ask get the same one.
type Shared[Question comparable, Answer any] struct {
	lock    sync.RWMutex
	answers Map[Question, Answer]
}

// Of returns the answer to a question.
func (s *Shared[Question, Answer]) Of(q Question, workOut func() Answer) Answer {
	s.lock.RLock()
	answer, known := s.answers[q]
	s.lock.RUnlock()
	if known {
		return answer
	}

	// Others need not wait while it is worked out.
	answer = workOut()
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.answers.Of(q, func() Answer { return answer })
}

// Clear forgets all answers.
func (s *Shared[Question, Answer]) Clear() {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.answers = nil
}
