package inspectcore

func (t *Table) rowOps() handlers { return handlers{} }
