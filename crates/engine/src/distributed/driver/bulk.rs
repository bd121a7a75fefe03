//! The bulk of a pass, which the driver takes a page at a time so that it never holds more.
//!
//! To get one page, a cluster reads all the records that it is among. So pages are taken from ever smaller copies.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};

use bineval_core::distributed::Receipt;

use super::run::{Answers, Stop, require_same};
use crate::distributed::{Cluster, Kind, Message, Records};

/// The most pages, or smaller copies, that are taken from one copy.
const MOST_PARTS: usize = 16;

pub(super) struct Bulk {
    /// The key of each message, and what it must be.
    pages: Vec<Vec<(u64, Receipt)>>,
    /// Each holds these pages, and is a part of the one before it.
    copies: Vec<(Range<usize>, Records)>,
    next_page: usize,
    waiting: VecDeque<Message>,
}

impl Bulk {
    pub(super) fn new<T>(
        cluster: &mut dyn Cluster,
        answers: &Answers<T>,
        records: Records,
    ) -> Result<Self, Stop> {
        let page_bytes = cluster.page_bytes()?;
        let mut pages: Vec<Vec<_>> = Vec::new();
        let mut bytes = 0;
        for &(key, receipt) in answers.values().flatten().flat_map(|answered| &answered.bulk) {
            bytes += receipt.bytes;
            match pages.last_mut().filter(|_| bytes <= page_bytes) {
                Some(page) => page.push((key, receipt)),
                None => {
                    bytes = receipt.bytes;
                    pages.push(vec![(key, receipt)]);
                }
            }
        }
        let copies = vec![(0..pages.len(), cluster.select(records, Kind::Bulk..=Kind::Bulk)?)];
        Ok(Self { pages, copies, next_page: 0, waiting: VecDeque::new() })
    }

    /// In the order of the answers. It is called once for each of their messages.
    pub(super) fn next(&mut self, cluster: &mut dyn Cluster) -> Result<Message, Stop> {
        if self.waiting.is_empty() {
            self.turn_page(cluster)?;
        }
        self.waiting.pop_front().ok_or(Stop::RowsChanged)
    }

    fn turn_page(&mut self, cluster: &mut dyn Cluster) -> Result<(), Stop> {
        let page = self.next_page;
        while let Some((_, spent)) = self.copies.pop_if(|(pages, _)| !pages.contains(&page)) {
            cluster.release(spent)?;
        }
        while let Some((pages, records)) = self.copies.last().filter(|(pages, _)| pages.len() > MOST_PARTS) {
            let part = page..pages.end.min(page + pages.len().div_ceil(MOST_PARTS).max(MOST_PARTS));
            let copy = cluster.select_keys(*records, self.keys(part.clone()))?;
            cluster.keep(copy)?;
            self.copies.push((part, copy));
        }
        let Some(&(_, records)) = self.copies.last() else { return Ok(()) };
        let selected = cluster.select_keys(records, self.keys(page..page + 1))?;
        let found = cluster.collect(selected)?;
        let receipts = Vec::from_iter(found.iter().map(|(key, message)| (*key, Receipt::of(message))));
        require_same(&receipts, &self.pages[page])?;
        self.waiting.extend(found.into_iter().map(|(_, message)| message));
        self.next_page += 1;
        Ok(())
    }

    fn keys(&self, pages: Range<usize>) -> RangeInclusive<u64> {
        let last = &self.pages[pages.end - 1];
        self.pages[pages.start][0].0..=last[last.len() - 1].0
    }
}
