package files

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/internal/table"
)

// pooled is the chosen columns of one or more tables, one under the other.
type pooled struct {
	values, weights [][]float64 // NaN where a row has none
	// groups has each row's place in groupNames, or table.LeftOut. It may be nil if all are 0.
	groups     []int32
	groupNames []string
	totals     []int64 // for each column of values

	columnNames, weightsNames []string
	by                        string
}

// readSheets pools the chosen columns of every sheet. Later ones must have the first one's.
func (j *fitJob) readSheets(sheets []*sheet) (*pooled, error) {
	p, expected := new(pooled), j.savedColumn()
	for i, s := range sheets {
		selection, err := j.readSheet(s, expected)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			p.start(s, selection)
			expected = s.Names[selection.Values[0]]
			continue
		}
		if len(selection.Values) != len(p.values) {
			return nil, fmt.Errorf("%s: the same columns were chosen twice in it or in the first file", s.file.Name())
		}
		p.add(s.data)
		s.data = nil
	}
	return p, nil
}

func (p *pooled) start(s *sheet, selection table.Selection) {
	names := func(columns []int) (names []string) {
		for _, column := range columns {
			names = append(names, s.Name(column))
		}
		return names
	}
	p.columnNames, p.weightsNames = names(selection.Values), names(selection.Weights)
	if len(selection.By) > 0 {
		p.by = s.Name(selection.By[0])
	}
	columns := slices.Clone(s.data.Columns)
	p.values, p.weights = columns[:len(p.columnNames)], columns[len(p.columnNames):]
	p.groups, p.groupNames = s.data.Groups, s.data.GroupNames
	p.totals = make([]int64, len(p.values))
	p.addTotals(s.data)
}

func (p *pooled) addTotals(data *table.Data) {
	for i, count := range data.Totals {
		p.totals[i] += int64(count)
	}
}

func (p *pooled) add(data *table.Data) {
	rows := len(p.values[0])
	for i, column := range data.Columns {
		if i < len(p.values) {
			p.values[i] = append(p.values[i], column...)
		} else {
			p.weights[i-len(p.values)] = append(p.weights[i-len(p.values)], column...)
		}
	}
	p.addTotals(data)
	if p.groups == nil && data.Groups == nil {
		return
	}
	places := map[string]int32{}
	for place, name := range p.groupNames {
		places[name] = int32(place)
	}
	for _, name := range data.GroupNames {
		if _, isKnown := places[name]; !isKnown {
			places[name] = int32(len(p.groupNames))
			p.groupNames = append(p.groupNames, name)
		}
	}
	p.groups = append(p.groups, make([]int32, rows-len(p.groups))...)
	for row := range data.Rows {
		group := data.Group(row)
		if group != table.LeftOut && p.by != "" {
			group = places[data.GroupNames[group]]
		}
		p.groups = append(p.groups, group)
	}
}

func (p *pooled) group(row int) int32 {
	if p.groups == nil {
		return 0
	}
	return p.groups[row]
}

// has reports whether a row has a value in a column, and all its weights.
func (p *pooled) has(column, row int) bool {
	for _, weights := range p.weights {
		if math.IsNaN(weights[row]) {
			return false
		}
	}
	return !math.IsNaN(p.values[column][row])
}

// series is the values of one column in one group, with a list of weights for each channel.
type series struct {
	x       []float64
	weights [][]float64
	rows    int64 // those that lack a value too
}

func (s *series) buffer() fitBuffer[float64] {
	if len(s.weights) == 0 {
		return fitBuffer[float64]{x: s.x}
	}
	return fitBuffer[float64]{s.x, s.weights[0]}
}

// gather returns the series of a column in each group. In place, it leaves p of no more use.
func (p *pooled) gather(column int, inPlace bool) []series {
	all := make([]series, max(len(p.groupNames), 1))
	sizes := make([]int, len(all))
	for row := range p.values[column] {
		if group := p.group(row); group != table.LeftOut {
			all[group].rows++
			if p.has(column, row) {
				sizes[group]++
			}
		}
	}
	if sizes[0] == len(p.values[column]) {
		all[0].x, all[0].weights = p.values[column], p.weights
		return all
	}
	room := func(whole []float64, size int) []float64 {
		if inPlace {
			return whole[:0]
		}
		return make([]float64, 0, size)
	}
	for group, size := range sizes {
		all[group].x = room(p.values[column], size)
		for _, weights := range p.weights {
			all[group].weights = append(all[group].weights, room(weights, size))
		}
	}
	for row, v := range p.values[column] {
		if !p.has(column, row) {
			continue
		}
		s := &all[p.group(row)]
		s.x = append(s.x, v)
		for channel, weights := range p.weights {
			s.weights[channel] = append(s.weights[channel], weights[row])
		}
	}
	return all
}

// errNoRows says that a column has no value to fit, in some place.
func (p *pooled) errNoRows(place string, column int) error {
	if len(p.weightsNames) > 0 {
		return fmt.Errorf("%s: no row has numbers in both %.60q and %.60q",
			place, p.columnNames[column], p.weightsNames[0])
	}
	return fmt.Errorf("%s: no row has a number in column %.60q", place, p.columnNames[column])
}

// tableFit is one of the fits of a table.
type tableFit struct {
	series
	*FitResult
	column, group int
}

// planFits returns a fit for each column in each group that has values of it.
func (j *fitJob) planFits(p *pooled) (fits []tableFit, err error) {
	inPlace := len(p.values) == 1 && p.by == "" && !j.WriteBack
	for column, name := range p.columnNames {
		before := len(fits)
		for group, s := range p.gather(column, inPlace) {
			r := j.newResult()
			r.IsTable, r.Weighted = true, len(p.weights) > 0
			r.Classes.Column, r.Count = name, s.rows
			if len(j.Channels) > 0 {
				r.Channels = &Channels{Columns: p.weightsNames}
			} else if r.Weighted {
				r.Classes.WeightsColumn = p.weightsNames[0]
			}
			if len(p.groupNames) > 0 {
				r.Group = &Match{p.by, p.groupNames[group]}
			} else {
				r.Totals = p.totals[column]
			}
			if len(s.x) > 0 {
				fits = append(fits, tableFit{s, r, column, group})
			} else if r.Group != nil {
				j.warn(p.errNoRows(r.place(), column))
			}
		}
		if len(fits) == before {
			return nil, p.errNoRows(j.data.String(), column)
		}
	}
	return fits, nil
}

// fitTables classes each chosen column in each group.
func (j *fitJob) fitTables(ctx context.Context, sheets []*sheet) ([]*FitResult, error) {
	if j.WriteBack && len(sheets) > 1 {
		return nil, &SettingError{"WriteBack", ErrSeveralTables}
	}
	start := time.Now()
	p, err := j.readSheets(sheets)
	if err != nil {
		return nil, err
	}
	fits, err := j.planFits(p)
	if err != nil {
		return nil, err
	}
	if err := j.runFits(ctx, fits, start); err != nil {
		return nil, err
	}
	var results []*FitResult
	var classed *classedTable
	if j.WriteBack {
		classed = &classedTable{sheets[0], p, fits}
	}
	for _, fit := range fits {
		fit.Classes.Codebook.Skipped = fit.Count - int64(len(fit.x))
		fit.table = classed
		results = append(results, fit.FitResult)
	}
	return results, nil
}

// runFits shares the threads among the fits. Under a memory limit they run one at a time.
func (j *fitJob) runFits(ctx context.Context, fits []tableFit, start time.Time) error {
	threads := threadCount(j.Quantizer.Threads)
	workers := min(threads, len(fits))
	if j.memory > 0 {
		workers = 1
	}
	one := *j
	one.Quantizer.Threads, one.Progress = threads/workers, nil
	fitting := startStage(j.Progress, "fitting", int64(len(fits)-1))
	return parallel.For(ctx, workers, len(fits), func(_, i int) error {
		own, fit := one, &fits[i]
		if len(fits) > 1 {
			own.place = fit.place()
			defer fitting.add(int64(min(i, 1)))
		}
		if fit.Channels != nil {
			return own.fitChannels(ctx, &fit.series, fit.FitResult, start)
		}
		return own.fitWhole(ctx, fit.buffer(), fit.FitResult, start)
	})
}
