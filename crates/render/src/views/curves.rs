//! The report of `curve`. Points go straight to the output, since there may be one for each row.

use anyhow::Result;
use bineval_model::{Curve, Method, Report};

use super::{first_few, notes, records, run, slices};
use crate::output::{Block, Cell, Columns, Printable, Record, Table};

const BINNED: &str = "the points are taken from bins of scores, so the curve is approximate.";

impl Printable for Report<Curve> {
    fn blocks(&self) -> Vec<Block<'_>> {
        let curves = self.results.iter().flat_map(|curve| {
            [
                Block::Title(slices::subject(&curve.score, &curve.slice)),
                Block::Table(Table::streamed(headings(curve), |visit| {
                    for_each_row(curve, Vec::new(), visit)
                })),
                Block::Lines(notes(&curve.notes).collect()),
            ]
        });
        run::title(&self.run).into_iter().chain([run::summary(self, None, BINNED)]).chain(curves).collect()
    }

    fn sheet(&self) -> Table<'_> {
        let names = |curve: &Curve| {
            Record::new().with("score", Cell::text(&curve.score)).and(records::slice(&curve.slice))
        };
        let columns = Columns::of(self.results.iter().map(names));
        let names_count = columns.names().len();
        let of_points = self.results.first().into_iter().flat_map(headings).map(String::from);
        Table::streamed(columns.names().to_vec().into_iter().chain(of_points), move |visit| {
            self.results
                .iter()
                .try_for_each(|curve| for_each_row(curve, columns.arrange(names(curve)), visit))
        })
        .with_text_columns(names_count)
    }

    fn asides(&self) -> Vec<String> {
        let caveat = (self.method == Method::Binned).then(|| BINNED.to_owned());
        let notes = self.results.iter().flat_map(|curve| {
            curve.notes.iter().map(|note| format!("{}: {note}", slices::subject(&curve.score, &curve.slice)))
        });
        run::asides(self).into_iter().chain(caveat).chain(first_few(notes, 10)).collect()
    }
}

fn headings(curve: &Curve) -> impl Iterator<Item = &'static str> {
    ["threshold"].into_iter().chain(curve.kind.columns().iter().copied())
}

/// Each row starts with the cells that `row` comes with.
fn for_each_row(
    curve: &Curve,
    mut row: Vec<Cell>,
    visit: &mut dyn FnMut(&[Cell]) -> Result<()>,
) -> Result<()> {
    let leading = row.len();
    curve.points().try_for_each(|point| {
        let point = point?;
        row.truncate(leading);
        row.push(Cell::Exact(point.threshold));
        row.extend(point.values().map(|(_, value)| Cell::Metric(value)));
        visit(&row)
    })
}
