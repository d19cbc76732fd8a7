package plots

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"io"
	"math"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/condense-go/condense/cmd/condense/internal/show"
)

// newCanvas returns a page in a format that CheckPath allows.
func newCanvas(width, height vg.Length, format string) (vg.CanvasWriterTo, error) {
	if format != "pdf" {
		return draw.NewFormattedCanvas(width, height, format)
	}
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	doc.AddPage()
	c := &pdfCanvas{doc: doc, width: width, height: height, fonts: map[string]bool{}}
	c.Push() // fpdf transforms only within such a level
	vg.Initialize(c)
	return c, nil
}

// pdfCanvas is a vg.Canvas whose text is Unicode. Gonum's own writes UTF-8 into a font that
// is indexed by Windows-1252.
type pdfCanvas struct {
	doc           *fpdf.Fpdf
	width, height vg.Length
	fonts         map[string]bool
	pen           pen
	saved         []pen
}

// pen is set anew for each mark, since fpdf's memory of it does not follow Pop.
type pen struct {
	color  color.NRGBA
	width  float64
	dashes []float64
	phase  float64
}

func (c *pdfCanvas) Size() (width, height vg.Length) { return c.width, c.height }

func (c *pdfCanvas) SetLineWidth(width vg.Length) { c.pen.width = width.Points() }

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	c.pen.dashes, c.pen.phase = nil, offset.Points()
	for _, length := range pattern {
		c.pen.dashes = append(c.pen.dashes, length.Points())
	}
}

func (c *pdfCanvas) SetColor(to color.Color) {
	if to == nil {
		to = color.Black
	}
	c.pen.color = color.NRGBAModel.Convert(to).(color.NRGBA)
}

func (c *pdfCanvas) Rotate(radians float64) {
	sin, cos := math.Sincos(radians)
	c.doc.Transform(fpdf.TransformMatrix{A: cos, B: sin, C: -sin, D: cos})
}

func (c *pdfCanvas) Translate(by vg.Point) {
	c.doc.Transform(fpdf.TransformMatrix{A: 1, D: 1, E: by.X.Points(), F: by.Y.Points()})
}

func (c *pdfCanvas) Scale(x, y float64) { c.doc.Transform(fpdf.TransformMatrix{A: x, D: y}) }

func (c *pdfCanvas) Push() {
	c.saved = append(c.saved, c.pen)
	c.doc.TransformBegin()
}

func (c *pdfCanvas) Pop() {
	c.pen, c.saved = c.saved[len(c.saved)-1], c.saved[:len(c.saved)-1]
	c.doc.TransformEnd()
}

func (c *pdfCanvas) Stroke(path vg.Path) {
	if c.pen.width > 0 {
		c.doc.SetLineWidth(c.pen.width)
		c.doc.SetDashPattern(c.pen.dashes, c.pen.phase)
		c.paint(path, "D")
	}
}

func (c *pdfCanvas) Fill(path vg.Path) { c.paint(path, "F") }

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	if !c.fonts[face.Name()] {
		var source bytes.Buffer
		_, err := face.Face.WriteSourceTo(nil, &source)
		c.doc.SetError(err)
		c.doc.AddUTF8FontFromBytes(face.Name(), "", source.Bytes())
		c.fonts[face.Name()] = true
	}
	c.useColor()
	c.doc.SetFont(face.Name(), "", face.Font.Size.Points())
	x, y := c.place(at)
	// fpdf has 16 bits a character.
	c.doc.Text(x, y, show.EscapeRunes(text, func(r rune) bool { return r > 0xffff }))
}

func (c *pdfCanvas) DrawImage(vg.Rectangle, image.Image) {
	c.doc.SetError(errors.New("a PDF plot cannot hold an image"))
}

func (c *pdfCanvas) WriteTo(w io.Writer) (int64, error) {
	c.Pop()
	var file bytes.Buffer
	if err := c.doc.Output(&file); err != nil {
		return 0, err
	}
	return file.WriteTo(w)
}

// place returns a point as fpdf takes it: from the top left corner.
func (c *pdfCanvas) place(p vg.Point) (x, y float64) { return p.X.Points(), (c.height - p.Y).Points() }

// useColor ignores transparency, which no plot here has.
func (c *pdfCanvas) useColor() {
	ink := c.pen.color
	for _, set := range []func(r, g, b int){c.doc.SetDrawColor, c.doc.SetFillColor, c.doc.SetTextColor} {
		set(int(ink.R), int(ink.G), int(ink.B))
	}
}

// paint draws the lines and arcs that plots are made of. Only small glyphs have arcs, so a polygon serves.
func (c *pdfCanvas) paint(path vg.Path, style string) {
	const arcSteps = 24
	if len(path) == 0 {
		return
	}
	c.useColor()
	for _, part := range path {
		switch part.Type {
		case vg.MoveComp:
			c.doc.MoveTo(c.place(part.Pos))
		case vg.LineComp:
			c.doc.LineTo(c.place(part.Pos))
		case vg.ArcComp:
			for step := range arcSteps + 1 {
				sin, cos := math.Sincos(part.Start + part.Angle*float64(step)/arcSteps)
				direction := vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}
				c.doc.LineTo(c.place(part.Pos.Add(direction.Scale(part.Radius))))
			}
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.SetError(errors.New("a PDF plot cannot hold a curve"))
		}
	}
	c.doc.DrawPath(style)
}
