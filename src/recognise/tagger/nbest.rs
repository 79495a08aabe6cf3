//! The best readings of a chart in order, found by walking back from the end with the exact best weight as a guide.

use super::chart::{Chart, Pass};
use super::layout::{Group, Kind, Layout, Segment};

/// A point on the way back: a node begins or ends at a boundary between words.
#[derive(Clone, Copy, Debug)]
struct Step {
    node: u32,
    at: u32,
    begins: bool,
    /// The step after it in the sentence.
    next: Option<u32>,
    /// The weight of everything after it.
    behind: f32,
    /// The weight of the best whole reading through it.
    promise: f32,
}

#[derive(Debug, Default)]
pub struct NBest {
    taken: Vec<Step>,
    waiting: Vec<Step>,
    /// Readings that weigh less are of no interest.
    floor: f32,
    open: Vec<usize>,
    segments: Vec<Segment>,
}

impl NBest {
    pub fn start(&mut self, layout: &Layout, chart: &Chart, best: &Pass, floor: f32) {
        self.taken.clear();
        self.waiting.clear();
        self.floor = floor.max(f32::MIN_POSITIVE);
        let mut leader = None;
        self.offer_ends(layout, best, &layout.groups[0], chart.words, 1.0, None, &mut leader);
        self.waiting.extend(leader);
    }

    /// The next reading and its weight.
    pub fn next(&mut self, layout: &Layout, chart: &Chart, best: &Pass) -> Option<(&[Segment], f32)> {
        let (index, _) = self.waiting.iter().enumerate().max_by(|a, b| a.1.promise.total_cmp(&b.1.promise))?;
        let mut step = self.waiting.swap_remove(index);
        let weight = step.promise;
        // Following the best way on keeps the promise, so ties cost nothing.
        loop {
            let (node, at, next) = (step.node as usize, step.at as usize, Some(self.taken.len() as u32));
            self.taken.push(step);
            let mut leader = None;
            let mut offer = |this: &mut Self, node: usize, at: usize, begins: bool, factor: f32| {
                let ahead = if begins { best.entered.row(at)[node] } else { best.left.row(at)[node] };
                let behind = step.behind * factor;
                this.offer(
                    Step { node: node as u32, at: at as u32, begins, next, behind, promise: ahead * behind },
                    &mut leader,
                );
            };
            if step.begins {
                let group = &layout.groups[layout.nodes[node].group as usize];
                let (open, child) = (chart.open.row(at)[node], node - group.first);
                match group.parent {
                    None if at == 0 => break,
                    None => {}
                    Some(parent) => {
                        offer(self, parent as usize, at, true, open * layout.factors[group.at_start()][child])
                    }
                }
                for sibling in 0..group.count {
                    offer(self, group.first + sibling, at, false, open * layout.factors[group.after(sibling)][child]);
                }
            } else if layout.nodes[node].kind == Kind::Frame {
                let children = &layout.groups[layout.nodes[node].children as usize];
                self.offer_ends(
                    layout,
                    best,
                    children,
                    at,
                    step.behind * chart.close.row(at - 1)[node],
                    next,
                    &mut leader,
                );
            } else {
                chart.segments_ending(layout, node, at, |start, weight| offer(self, node, start, true, weight));
            }
            step = leader?;
        }
        self.collect_segments();
        Some((&self.segments, weight))
    }

    #[expect(clippy::too_many_arguments)]
    fn offer_ends(
        &mut self,
        layout: &Layout,
        best: &Pass,
        group: &Group,
        at: usize,
        behind: f32,
        next: Option<u32>,
        leader: &mut Option<Step>,
    ) {
        for (node, factor) in group.nodes().zip(&layout.factors[group.at_end()]).take(group.count) {
            let behind = behind * factor;
            let promise = best.left.row(at)[node] * behind;
            self.offer(Step { node: node as u32, at: at as u32, begins: false, next, behind, promise }, leader);
        }
    }

    /// Keeps the most promising step as `leader`, and the others for later.
    #[inline(always)]
    fn offer(&mut self, step: Step, leader: &mut Option<Step>) {
        if step.promise >= self.floor {
            match leader {
                Some(leader) if leader.promise >= step.promise => self.waiting.push(step),
                _ => self.waiting.extend(leader.replace(step)),
            }
        }
    }

    fn collect_segments(&mut self) {
        self.segments.clear();
        let mut next = self.taken.last();
        while let Some(step) = next {
            if step.begins {
                self.open.push(self.segments.len());
                self.segments.push(Segment { node: step.node, start: step.at, end: step.at });
            } else if let Some(index) = self.open.pop() {
                self.segments[index].end = step.at;
            }
            next = step.next.map(|index| &self.taken[index as usize]);
        }
    }
}
