package analyze

import (
	"sync"

	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// outputReaders are the groups of the whole project that read the outputs of root modules. They are loaded when first asked.
type outputReaders struct {
	mutex  sync.Mutex // a table serves one goroutine at a time
	tables func() table.OutputReaders
}

func (r *run) newOutputReaders() *outputReaders {
	return &outputReaders{tables: sync.OnceValue(func() (tables table.OutputReaders) {
		request := r.wholeProject()
		request.Mentioning = table.RemoteState
		project, err := load.Find(request)
		if err != nil { // the same request has just been met
			return nil
		}
		for _, g := range project.Groups {
			g.Load()
			tables = append(tables, table.Load(r.settings, g))
		}
		return tables
	})}
}

// find is for [settings.Settings.ReaderOfOutput].
func (o *outputReaders) find(root *module.Module, path flow.Path) string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.tables().Find(root, path)
}
