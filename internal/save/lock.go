package save

import (
	"context"
	"fmt"
	"time"
)

// Lock waits until no other run holds the project in dir, or ctx ends. The lock
// is advisory, leaves no file in the project, and is released if the process dies.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	// A blocking system call could not be cancelled, so this polls.
	for pause := time.Millisecond; ctx.Err() == nil; pause = min(2*pause, 25*time.Millisecond) {
		held, err := tryLock(dir)
		if err != nil {
			return nil, fmt.Errorf("%s: cannot keep other runs out while writing: %w; check the directory's permissions", dir, err)
		}
		if held != nil {
			return func() { _ = held.Close() }, nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return nil, ctx.Err()
}
