package corpus

// A replacedSource gives other contents for some of its files.
type replacedSource struct {
	source
	contents map[string][]byte
}

func (s replacedSource) Read(p string) ([]byte, error) {
	if data, ok := s.contents[p]; ok {
		return data, nil
	}
	return s.source.Read(p)
}
