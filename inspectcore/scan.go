package inspectcore

func (t *Table) scanOps() handlers { return handlers{} }
