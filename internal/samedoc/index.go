package samedoc

import "slices"

// Index finds the documents that may be a wanted one. It leaves out those that only share
// its external id ([SharedID]), of which a file can have any number. The zero value is empty.
type Index struct {
	byKey map[Key][]int
	// numberedByID has the documents with a number of their own, under their external id.
	numberedByID map[Key][]int
}

// Add files a document under its position in the caller's list.
func (x *Index) Add(d Document, position int) {
	if x.byKey == nil {
		x.byKey, x.numberedByID = map[Key][]int{}, map[Key][]int{}
	}
	for _, key := range StoredKeys(d) {
		if key.name != "" && key.name != d.number() {
			x.numberedByID[key] = append(x.numberedByID[key], position)
		} else {
			x.byKey[key] = append(x.byKey[key], position)
		}
	}
}

// Search returns, in order, the positions of the documents that are worth a [Compare].
func (x *Index) Search(wanted Document) []int {
	if x.byKey == nil {
		return nil
	}
	positions := slices.Clone(x.numberedByID[Key{name: wanted.number()}])
	for _, key := range SearchKeys(wanted) {
		positions = append(positions, x.byKey[key]...)
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}
