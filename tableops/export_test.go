package tableops

// BeforeEachWrite has a Hadoop table call step before each change to the disk.
func (t *Table) BeforeEachWrite(step func()) { t.folder.Disk.Step = step }
