package inspectcore

func (t *Table) changeOps() handlers { return handlers{} }
