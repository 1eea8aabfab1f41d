package inspectcore

func (t *Table) layoutOps() handlers { return handlers{} }
