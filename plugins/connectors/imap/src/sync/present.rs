//! The messages that have been read and are still in the folder, as runs of UIDs, to tell which have left.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// What the backfill's queue leaves of the cursor's 64 kB. Beyond it the oldest runs are forgotten.
const MAX_BYTES: usize = 18_000;

/// Ascending and apart. It is stored from the top down, as each run's distance from the last and its length.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<u32>", into = "Vec<u32>")]
pub struct Present(Vec<Range<u32>>);

impl Present {
    pub fn span(&self) -> Range<u32> {
        self.0.first().zip(self.0.last()).map_or(0..0, |(first, last)| first.start..last.end)
    }

    pub fn add(&mut self, uids: &[u32]) {
        self.0.extend(uids.iter().map(|&uid| uid..uid.saturating_add(1)));
        self.0.sort_by_key(|run| run.start);
        self.0.dedup_by(|next, run| {
            let touches = next.start <= run.end;
            if touches {
                run.end = run.end.max(next.end);
            }
            touches
        });
    }

    /// Takes out up to `most` of those that are not among `found`, which is ascending.
    pub fn take_missing(&mut self, found: &[u32], most: usize) -> Vec<u32> {
        let (mut missing, mut found) = (Vec::new(), found.iter().peekable());
        for uid in std::mem::take(&mut self.0).into_iter().flatten() {
            while found.next_if(|&&other| other < uid).is_some() {}
            match self.0.last_mut() {
                _ if found.peek() != Some(&&uid) && missing.len() < most => missing.push(uid),
                Some(run) if run.end == uid => run.end += 1,
                _ => self.0.push(uid..uid + 1),
            }
        }
        missing
    }
}

impl From<Present> for Vec<u32> {
    fn from(Present(runs): Present) -> Self {
        let (mut numbers, mut above, mut bytes) = (Vec::new(), u32::MAX, 0);
        for run in runs.into_iter().rev() {
            let pair = [above - run.end, run.end - run.start];
            bytes += pair.iter().map(|number| number.checked_ilog10().unwrap_or(0) as usize + 2).sum::<usize>();
            if bytes > MAX_BYTES {
                break;
            }
            numbers.extend(pair);
            above = run.start;
        }
        numbers
    }
}

impl From<Vec<u32>> for Present {
    fn from(numbers: Vec<u32>) -> Self {
        let (mut runs, mut above) = (Vec::new(), u32::MAX);
        for &[distance, length] in numbers.as_chunks().0 {
            let end = above.saturating_sub(distance);
            above = end.saturating_sub(length);
            runs.push(above..end);
        }
        runs.reverse();
        Self(runs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(present: &Present) -> Present {
        let text = serde_json::to_string(present).unwrap();
        assert!(text.len() <= MAX_BYTES + 1);
        serde_json::from_str(&text).unwrap()
    }

    #[test]
    fn names_each_message_that_has_left_once() {
        let mut present = Present::default();
        present.add(&[9, 8, 5, 4, 3]);
        present.add(&[10, 4, 20]);
        assert_eq!(stored(&present), Present(vec![3..6, 8..11, 20..21]));
        let found = [1, 3, 5, 6, 8, 10, 30];
        assert_eq!(present.take_missing(&found, 2), [4, 9]);
        assert_eq!(present.take_missing(&found, 2), [20]);
        assert_eq!(present.take_missing(&found, 2), [0; 0]);
        assert_eq!(present.span(), 3..11);
    }

    #[test]
    fn a_ragged_folder_keeps_its_newest_runs() {
        let mut present = Present::default();
        present.add(&(1..100_000).step_by(2).collect::<Vec<_>>());
        let Present(kept) = stored(&present);
        assert!(kept.len() > 4000 && present.0.ends_with(&kept), "{}", kept.len());
    }
}
