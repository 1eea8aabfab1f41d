package inspectcore

func (t *Table) healthOps() handlers { return handlers{} }
