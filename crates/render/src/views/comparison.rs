//! The report of `compare`: the differences on the whole population, each side in full, and a line for each slice.

use std::io::Write;

use bineval_model::{Comparison, Evaluation, Gated, Report, question_of};

use super::asked::Asked;
use super::differences::Differences;
use super::gates::Named;
use super::slices::OfScore;
use super::wholes::Wholes;
use super::{better, gates, records, result, run, slices, unit};
use crate::output::{Block, Cell, Printable, Record, Table, write_json_report};

impl Printable for Report<Comparison> {
    fn blocks(&self) -> Vec<Block<'_>> {
        let scores = slices::by_score(self, Comparison::slice);
        let Some(first) = scores.first().map(|score| score.whole) else { return Vec::new() };
        let differences = Differences(self);
        let mut blocks = gates::opening(self);
        blocks.push(run::summary(self, unit::sentence(self, &first.baseline), ""));
        blocks.push(Block::Lines(roles(self, &scores)));
        blocks.extend(differences.ranking(&scores));
        blocks.push(gates::table(self, &scores));
        for OfScore { whole, .. } in &scores {
            blocks.push(Block::Title(match self.run.has_two_samples() {
                true => whole.name(),
                false => format!("{}: {}", whole.name(), result::classes(&whole.baseline)),
            }));
            blocks.extend(differences.of_whole(whole));
        }
        blocks.push(Block::Title("Side by side".to_owned()));
        blocks.extend(sides(self, &scores).blocks());
        blocks.extend(scores.iter().flat_map(|score| differences.of_slices(score)));
        let rule = better::rule_for_slices(self.confidence.unwrap_or_default());
        blocks.extend((self.results.len() > scores.len()).then(|| Block::Lines(vec![rule])));
        blocks
    }

    fn write_json(&self, threads: usize, output: &mut impl Write) -> anyhow::Result<()> {
        write_json_report(self, threads, output)
    }

    fn sheet(&self) -> Table<'_> {
        Table::of_records(|| self.results.iter().flat_map(|result| sheet_rows(self, result)))
    }

    fn frame(&self) -> Table<'_> {
        Table::of_records(|| {
            self.results.iter().map(|result| {
                Record::from_iter(sheet_rows(self, result).take(1))
                    .and(records::further_thresholds(&result.baseline).under("baseline"))
                    .and(records::further_thresholds(&result.candidate).under("candidate"))
            })
        })
    }

    fn asides(&self) -> Vec<String> {
        run::asides(self)
    }

    fn failure(&self) -> Option<String> {
        super::failure(self, gates::failures(self))
    }
}

/// Which side is the baseline. There is at least one score.
fn roles(report: &Report<Comparison>, scores: &[OfScore<Comparison>]) -> Vec<String> {
    let Comparison { baseline, candidate, .. } = scores[0].whole;
    match run::samples(&report.run) {
        Some([of_baseline, of_candidate]) => vec![
            format!("Baseline: {of_baseline}; {}", result::classes(baseline)),
            format!("Candidate: {of_candidate}; {}", result::classes(candidate)),
        ],
        None => {
            let names = scores.iter().map(|score| result::short_name(&score.whole.candidate));
            let role = if scores.len() == 1 { "candidate" } else { "candidates" };
            let names = super::first_few(names, 6).join(", ");
            vec![format!("Baseline: {}; {role}: {names}", result::short_name(baseline))]
        }
    }
}

/// Each model once, or each score on both samples.
fn sides<'a>(report: &'a Report<Comparison>, scores: &[OfScore<'a, Comparison>]) -> Wholes<'a> {
    let has_two_samples = report.run.has_two_samples();
    let mut wholes = Wholes { names: Vec::new(), results: Vec::new(), asked: Asked(question_of(report)) };
    let mut add = |side: &'a Evaluation, role: &str| {
        wholes.names.push(result::short_name(side) + role);
        wholes.results.push(side);
    };
    for (place, score) in scores.iter().enumerate() {
        if place == 0 || has_two_samples {
            add(&score.whole.baseline, " (baseline)");
        }
        add(&score.whole.candidate, if has_two_samples { " (candidate)" } else { "" });
    }
    wholes
}

fn sheet_rows<'a>(report: &'a Report<Comparison>, result: &'a Comparison) -> impl Iterator<Item = Record> {
    let sides = [("baseline", &result.baseline), ("candidate", &result.candidate)];
    let has_two_samples = report.run.has_two_samples();
    let shared = Record::new()
        .with_all(sides.map(|(role, side)| (role, Cell::text(&side.score))))
        .and(records::slice(&result.slice))
        .and(if has_two_samples { Record::new() } else { records::counts(&result.baseline) })
        .and(unit::record(report, result.baseline.clusters.filter(|_| !has_two_samples)))
        .and(records::deltas(result.deltas()));
    // They are of the first threshold, so only its row takes them.
    let mut of_rates = records::deltas(result.rate_deltas());
    let thresholds = result.baseline.thresholds.len().max(result.candidate.thresholds.len());
    (0..thresholds).map(move |index| {
        let of_side = |(role, side): (&str, &Evaluation)| {
            let clusters = side.clusters.map(|clusters| ("clusters", Cell::Count(clusters)));
            let counts = has_two_samples.then(|| records::counts(side).with_all(clusters));
            let figures =
                side.thresholds.get(index).map(|point| records::evaluation(&report.run, side, point));
            let direction = records::direction(&report.run, &side.score);
            Record::from_iter([counts, figures, Some(direction)].into_iter().flatten()).under(role)
        };
        (shared.clone())
            .and(std::mem::take(&mut of_rates))
            .and(records::deltas_at(result))
            .and(sides.into_iter().map(of_side).collect())
            .and(records::gates(report, result))
            .and(records::cells(report))
    })
}
