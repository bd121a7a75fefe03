//! Brings the kept groups of each unit together, for the standard error of GAUC.

use std::sync::Mutex;

use bineval_core::shuffle::{Record, bring_together};
use bineval_core::{Error, GaucSpread, GaucSums, KeptGroup, Sum, lock};

use crate::Workspace;
use crate::groups::{ShuffleWriter, for_each_part, for_each_piece};

/// The groups that have both classes, each with its AUC.
pub struct KeptGroups {
    groups: ShuffleWriter<KeptGroup>,
    workspace: Workspace,
}

impl KeptGroups {
    pub fn new(workspace: &Workspace) -> Self {
        Self { groups: ShuffleWriter::new(&workspace.pool), workspace: workspace.clone() }
    }

    pub fn add(&self, groups: impl Iterator<Item = KeptGroup>) -> Result<(), Error> {
        self.groups.extend(groups)
    }

    pub fn for_each_piece(
        mut self,
        mut visit: impl FnMut(&[KeptGroup]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let parts = self.groups.shuffle()?.take_parts();
        parts.iter().flat_map(|(_, part)| part.pieces()).try_for_each(|piece| visit(&piece.read()?))
    }

    /// `sums` has each model's, for each slice by number.
    pub fn spreads(self, sums: &[Vec<GaucSums>]) -> Result<Vec<GaucSpread>, Error> {
        of_slices(self.groups, sums, &self.workspace)
    }
}

fn of_slices(
    mut kept: ShuffleWriter<KeptGroup>,
    sums: &[Vec<GaucSums>],
    workspace: &Workspace,
) -> Result<Vec<GaucSpread>, Error> {
    let slice_of = |group: KeptGroup| group.tag.number() as usize;
    let add_unit = |spreads: &mut Vec<GaucSpread>, first: KeptGroup, influences| {
        spreads.resize(sums.len(), GaucSpread::default());
        spreads[slice_of(first)].add_unit(first.extra, influences);
    };
    let of_threads = for_each_part(
        kept.shuffle()?.take_parts(),
        workspace,
        |spreads, groups, spare| {
            bring_together(groups, spare, Record::group);
            for unit in groups.chunk_by(|a, b| a.group() == b.group()) {
                add_unit(spreads, unit[0], GaucSpread::influences(unit, &sums[slice_of(unit[0])]));
            }
            Ok(())
        },
        |spreads, part| {
            let first = part.first()?;
            let total = Mutex::new([Sum::default(); 3]);
            for_each_piece(part, workspace, |groups| {
                let influences = GaucSpread::influences(groups, &sums[slice_of(first)]);
                lock(&total).iter_mut().zip(influences).for_each(|(total, influence)| *total += influence);
                Ok(())
            })?;
            add_unit(spreads, first, *lock(&total));
            Ok(())
        },
    )?;
    let mut spreads = vec![GaucSpread::default(); sums.len()];
    for theirs in of_threads {
        spreads.iter_mut().zip(theirs).for_each(|(ours, theirs)| ours.combine(theirs));
    }
    Ok(spreads)
}
