//! Marks on a pair of axes, and their drawing by plotters.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;

use super::axis::Axis;

/// plotters rounds to whole units, so a picture is drawn this many times larger than it is shown.
pub(super) const ZOOM: i32 = 4;

/// Okabe and Ito's palette, which colour-blind readers can tell apart, without its faint yellow.
pub(super) const PALETTE: [RGBColor; 7] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x00, 0x00, 0x00),
];
pub(super) const GREY: RGBColor = RGBColor(0x8a, 0x93, 0x9e);
const INK: RGBColor = RGBColor(0x3b, 0x45, 0x52);
const GRID: RGBColor = RGBColor(0xe9, 0xec, 0xf0);

/// The room around the axes: above, to the right, below and to the left.
pub(super) const MARGINS: [i32; 4] = [10, 18, 44, 64];
/// A part of the left margin. plotters would put the axis's title on the very edge, where some fonts are cut.
const TITLE_INSET: i32 = 3;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Positions along the two axes, from 0 to 1.
pub(super) type Spot = (f64, f64);

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Stroke {
    Solid,
    Dashed,
    /// A faint line to judge the others by.
    Guide,
    Dots,
    Rings,
    Squares,
    /// Each two spots are the ends of an interval.
    Whiskers,
    /// The spots go round a faint area.
    Band,
    /// Each two spots are the opposite corners of a bar.
    Bars,
}

#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub(super) colour: RGBColor,
    pub(super) stroke: Stroke,
}

impl Pen {
    pub(super) const GUIDE: Self = Self { colour: GREY, stroke: Stroke::Guide };

    /// Once the colours are used up, lines are dashed.
    pub(super) fn nth(index: usize) -> Self {
        let stroke = if index < PALETTE.len() { Stroke::Solid } else { Stroke::Dashed };
        Self { colour: PALETTE[index % PALETTE.len()], stroke }
    }

    pub(super) fn with(self, stroke: Stroke) -> Self {
        Self { stroke, ..self }
    }

    pub(super) fn css_colour(self) -> String {
        match self.colour {
            // Black would vanish in the dark theme.
            RGBColor(0, 0, 0) => "var(--ink)".to_owned(),
            RGBColor(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}"),
        }
    }

    /// Draws through `points`, which are in the units of the zoomed `area`.
    pub(super) fn draw(self, area: &Area, points: Vec<(i32, i32)>) -> Result<()> {
        let style = |half_pixels: u32| self.colour.stroke_width(half_pixels * ZOOM.unsigned_abs() / 2);
        match self.stroke {
            Stroke::Solid => area.draw(&PathElement::new(points, style(4))),
            Stroke::Dashed => area.draw(&DashedPathElement::new(points, 8 * ZOOM, 4 * ZOOM, style(4))),
            Stroke::Guide => area.draw(&DashedPathElement::new(points, 5 * ZOOM, 5 * ZOOM, style(2))),
            Stroke::Dots => points
                .into_iter()
                .try_for_each(|at| area.draw(&Circle::new(at, 3 * ZOOM, self.colour.filled()))),
            Stroke::Rings => {
                points.into_iter().try_for_each(|at| area.draw(&Circle::new(at, 7 * ZOOM, style(4))))
            }
            Stroke::Squares => points.into_iter().try_for_each(|(x, y)| {
                let corners = [(x - 4 * ZOOM, y - 4 * ZOOM), (x + 4 * ZOOM, y + 4 * ZOOM)];
                area.draw(&Rectangle::new(corners, self.colour.filled()))?;
                area.draw(&Rectangle::new(corners, INK.stroke_width(ZOOM.unsigned_abs())))
            }),
            Stroke::Whiskers => {
                points.chunks_exact(2).try_for_each(|ends| area.draw(&PathElement::new(ends, style(2))))
            }
            Stroke::Band => area.draw(&Polygon::new(points, self.colour.mix(0.2))),
            Stroke::Bars => points.chunks_exact(2).try_for_each(|corners| {
                area.draw(&Rectangle::new([corners[0], corners[1]], self.colour.mix(0.55).filled()))
            }),
        }?;
        Ok(())
    }
}

pub(super) struct Chart {
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) marks: Vec<(Pen, Vec<Spot>)>,
    /// Short texts, each beside its spot.
    pub(super) tags: Vec<(Spot, String)>,
    pub(super) legend: Vec<(Pen, String)>,
}

impl Chart {
    pub(super) fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, marks: Vec::new(), tags: Vec::new(), legend: Vec::new() }
    }

    pub(super) fn spot(&self, (x, y): (f64, f64)) -> Spot {
        (self.x.position(x), self.y.position(y))
    }

    /// Adds a mark through `values`, less those that the eye could not tell from their neighbours.
    pub(super) fn plot(&mut self, pen: Pen, values: impl IntoIterator<Item = (f64, f64)>) {
        let is_near = |a: &Spot, b: &Spot| (a.0 - b.0).abs().max((a.1 - b.1).abs()) < 0.002;
        let mut spots = Vec::new();
        values.into_iter().for_each(|value| push_thinned(&mut spots, self.spot(value), is_near));
        self.marks.push((pen, spots));
    }

    /// Adds a mark at every one of `values`.
    pub(super) fn mark(&mut self, pen: Pen, values: impl IntoIterator<Item = (f64, f64)>) {
        self.marks.push((pen, values.into_iter().map(|value| self.spot(value)).collect()));
    }

    pub(super) fn name(&mut self, pen: Pen, name: impl Into<String>) {
        self.legend.push((pen, name.into()));
    }

    pub(super) fn draw(&self, area: &Area) -> Result<()> {
        let [top, right, bottom, left] = MARGINS.map(|margin| margin * ZOOM);
        let mut chart = ChartBuilder::on(area)
            .margin_top(top)
            .margin_right(right)
            .x_label_area_size(bottom)
            .margin_left(TITLE_INSET * ZOOM)
            .y_label_area_size(left - TITLE_INSET * ZOOM)
            .build_cartesian_2d(&self.x, &self.y)?;
        chart
            .configure_mesh()
            .bold_line_style(GRID.stroke_width(ZOOM.unsigned_abs()))
            .axis_style(GREY.stroke_width(ZOOM.unsigned_abs()))
            .set_all_tick_mark_size(4 * ZOOM)
            .label_style(font(11.5))
            .axis_desc_style(font(12.5))
            .x_desc(&self.x.title)
            .y_desc(&self.y.title)
            .draw()?;
        let (left, top) = area.get_base_pixel();
        for (pen, spots) in &self.marks {
            let points = spots.iter().map(|spot| chart.backend_coord(spot));
            pen.draw(area, points.map(|(x, y)| (x - left, y - top)).collect())?;
        }
        for (spot, text) in &self.tags {
            let (x, y) = chart.backend_coord(spot);
            area.draw_text(text, &font(11.5), (x - left + 6 * ZOOM, y - top + 6 * ZOOM))?;
        }
        Ok(())
    }
}

/// Appends `next`, in place of the last point if that adds nothing. Ends, and corners before a jump, stay.
pub(super) fn push_thinned<T>(path: &mut Vec<T>, next: T, is_near: impl Fn(&T, &T) -> bool) {
    match &mut path[..] {
        [.., kept, last] if is_near(kept, &next) => *last = next,
        _ => path.push(next),
    }
}

pub(super) fn font(pixels: f64) -> TextStyle<'static> {
    // The SVG backend divides each size by 1.24.
    ("sans-serif", pixels * 1.24 * f64::from(ZOOM)).into_font().color(&INK)
}

/// An SVG document of this size in pixels. plotters escapes the text in it.
pub(super) fn picture(width: i32, height: i32, draw: impl FnOnce(&Area) -> Result<()>) -> Result<String> {
    let mut svg = String::new();
    let zoomed = ((width * ZOOM).unsigned_abs(), (height * ZOOM).unsigned_abs());
    {
        let area = SVGBackend::with_string(&mut svg, zoomed).into_drawing_area();
        area.fill(&WHITE)?;
        draw(&area)?;
        area.present()?;
    }
    let shown = format!(r#"width="{width}" height="{height}" stroke-linejoin="round""#);
    Ok(svg.replacen(&format!(r#"width="{}" height="{}""#, zoomed.0, zoomed.1), &shown, 1))
}
