package inspectcore

func (t *Table) chartOps() handlers { return handlers{} }
