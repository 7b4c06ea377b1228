package segment

import (
	"fmt"
	"slices"
	"strings"
)

const maxBlockLines = 800

// pairTags sets Nesting on each opener that has a closer. A tag with no partner
// is ordinary, as in <br> or a <placeholder>; half a region is a mistake.
func pairTags(parts []Part, labels []label) (warnings []string) {
	var open []int
	waiting := map[string]int{} // openers on the stack, by name
	region := -1
	for i := range parts {
		if parts[i].Kind != Markup {
			continue
		}
		this := labels[i]
		name := strings.ToLower(this.name)
		switch {
		case this.role == openRegion && region < 0:
			region = i
		case this.role == closeRegion && region >= 0:
			parts[region].Nesting, parts[i].Nesting, region = 1, -1, -1
		case this.role == openRegion, this.role == closeRegion:
			warnings = append(warnings, fmt.Sprintf("%d: region marker has no partner", parts[i].StartLine))
		case region >= 0:
		case this.role == openTag && len(open) < maxNesting:
			open = append(open, i)
			waiting[name]++
		case this.role == closeTag && waiting[name] > 0:
			for parts[i].Nesting == 0 {
				opener := open[len(open)-1]
				open = open[:len(open)-1]
				openerName := strings.ToLower(labels[opener].name)
				waiting[openerName]--
				if openerName == name {
					parts[opener].Nesting, parts[i].Nesting = 1, -1
				}
			}
		}
	}
	if region >= 0 {
		warnings = append(warnings, fmt.Sprintf("%d: region is never closed", parts[region].StartLine))
	}
	return warnings
}

// A scope is the place in the outline that a new block inherits.
type scope struct {
	headings []label
	chain    []string
	bucket   string
	ignored  bool // the whole tag section is ignored
	region   bool
}

func (s scope) under(heading label) scope {
	keep := len(s.headings)
	for keep > 0 && s.headings[keep-1].level >= heading.level {
		keep--
	}
	heading.name = plainText(heading.name)
	s.headings = append(s.headings[:keep:keep], heading)
	s.chain = s.headingNames(0)
	s.bucket = bucketKey(heading.name)
	return s
}

func (s scope) inside(opener label) scope {
	if opener.role == openRegion {
		s.region = true
		return s
	}
	name := plainText(opener.name)
	s.chain = append(s.headingNames(1), "<"+name+">")
	s.bucket = bucketKey(name)
	return s
}

func (s scope) headingNames(spare int) []string {
	names := make([]string, len(s.headings), len(s.headings)+spare)
	for i, heading := range s.headings {
		names[i] = heading.name
	}
	return names
}

// countBlocks is exact unless there are tags or ignore comments.
func countBlocks(parts []Part) int {
	count := 0
	for i, part := range parts {
		if i == 0 || part.Kind == Heading || part.Nesting != 0 {
			count++
		}
	}
	return count
}

// groupBlocks starts a block at each heading and opener, and after each closer.
func groupBlocks(parts []Part, labels []label) []Block {
	var (
		blocks  = make([]Block, 0, countBlocks(parts))
		outer   []scope
		current = scope{chain: []string{}}
		first   int // of the newest block
		resume  = true
	)
	for i, part := range parts {
		ignored := i > 0 && parts[i-1].Kind == Markup && labels[i-1].role == ignoreNext
		starts := resume || ignored && part.Nesting >= 0
		switch {
		case part.Nesting > 0:
			outer = append(outer, current)
			current = current.inside(labels[i])
			current.ignored = current.ignored || ignored
			starts = true
		case part.Kind == Heading && !current.region:
			current = current.under(labels[i])
			starts = true
		case part.Kind == Markup && i > 0 && !ignored:
			// A closer or rule after a closer belongs to the block it follows.
			starts = false
		}
		if starts {
			first, resume = i, false
			blocks = append(blocks, Block{
				BucketKey: current.bucket, HeadingChain: slices.Clip(current.chain),
				StartLine: int(part.StartLine), Ignored: ignored || current.ignored,
			})
		}
		block := &blocks[len(blocks)-1]
		block.Parts, block.EndLine = parts[first:i+1:i+1], int(part.EndLine)
		block.Oversized = block.EndLine-block.StartLine+1 > maxBlockLines
		if part.Nesting < 0 {
			current, outer, resume = outer[len(outer)-1], outer[:len(outer)-1], true
		}
	}
	return blocks
}
