"""One module a file format. A reader yields batches of text cells, indexed by the row that the user sees."""
