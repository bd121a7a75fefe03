//! What every question about files goes through: the checks, the read, the saved state and the report's head.

use bineval_core::SliceIndex;
use bineval_loader::Request;

use super::columns::{Columns, Keeping};
use super::intake::Intake;
use super::saving::StateFile;
use crate::resources::Resources;
use crate::{Error, Files, Options, Report, Run};

pub(super) fn read_and_answer<T: Send>(
    files: &Files,
    options: &Options,
    keeping: Keeping,
    answer: impl FnOnce(&mut Columns) -> Result<Vec<T>, Error> + Send,
) -> Result<Report<T>, Error> {
    let request = &files.request_under(options);
    Columns::check(options, &request.slicings, request.user.is_some())?;
    let resources =
        Resources::new(options, Columns::stores(request.scores.len(), &request.slicings, request))?;
    resources.run(|| {
        let begin = |path| StateFile::begin(path, &request.inputs);
        let state_file = files.state_path.as_deref().map(begin).transpose()?;
        let slice_index = SliceIndex::new(files.max_slices);
        let intake = Intake::new(files, options, &resources, &slice_index, keeping)?;
        let (summary, provenance) =
            bineval_loader::load(request, &slice_index, &intake).map_err(Error::new)?;
        let state_warnings = intake.warnings();
        let (columns, rows, dropped_earlier) = intake.finish();
        let mut columns =
            columns.filter(|_| rows > 0).ok_or_else(|| no_rows(request, summary.rows_dropped))?;
        columns.head.rows_dropped = summary.rows_dropped + dropped_earlier;
        let results = answer(&mut columns)?;
        // Saved last, so that a run that fails can be repeated without counting its inputs twice.
        if let Some(state_file) = state_file {
            state_file.write(|output| {
                columns.save(output, &provenance).and_then(|()| request.check_stop().map_err(Error::new))
            })?;
        }

        let software = resources.adapter().filter(|&(_, is_software)| is_software);
        let software =
            software.map(|(name, _)| format!("the adapter {name} is software, so --backend cpu is faster"));
        let memory = resources.memory.warning(Columns::stores(
            columns.head.scores.len(),
            &columns.head.slices,
            request,
        ));
        let warnings = summary.warnings.into_iter().chain(state_warnings).chain(software).chain(memory);
        Ok(Report {
            adapter: resources.adapter().map(|(name, _)| name.to_owned()),
            files: summary.files,
            warnings: warnings.collect(),
            ..Report::new(
                Run::of(request, &provenance.classes),
                &columns.options,
                rows,
                columns.head.rows_dropped,
                results,
            )
        })
    })
}

/// Curves and thresholds have no gates, GAUC or intervals.
pub(super) fn check_sweep(files: &Files, options: &Options) -> Result<(), Error> {
    let unused = [
        ("--require", !options.gates.is_empty()),
        ("--gauc", files.request.user.is_some()),
        ("--ci", options.settings.confidence.is_some()),
    ];
    match unused.into_iter().find(|&(_, is_given)| is_given) {
        Some((flag, _)) => Err(Error::new(format!("{flag} is only for eval and compare"))),
        None => Ok(()),
    }
}

pub(super) fn no_rows(request: &Request, rows_dropped: u64) -> Error {
    let cause = match (rows_dropped, request.filters.is_empty()) {
        (0, true) => String::new(),
        (0, false) => ": none meets the --where conditions".to_owned(),
        (dropped, _) => format!(": all {dropped} have a missing value"),
    };
    let place = match &request.inputs[..] {
        [only] => format!("{}: ", only.display()),
        _ => String::new(),
    };
    Error::new(format!("{place}{}{cause}", bineval_core::Error::NoRows))
}
