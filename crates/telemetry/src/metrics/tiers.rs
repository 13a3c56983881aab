//! The sizes of blocks, and how far back each size reaches.

use rusqlite::{Connection, params};

const SECOND: i64 = 1000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

#[derive(Clone, Copy)]
pub(super) struct Tier {
    pub width: i64,
    kept: i64,
}

/// Each width divides the next. The database names a tier by its index, so the widths never change.
pub(super) const TIERS: [Tier; 7] = [
    Tier { width: 5 * SECOND, kept: 16 * MINUTE },
    Tier { width: MINUTE, kept: HOUR + 2 * MINUTE },
    Tier { width: 5 * MINUTE, kept: 6 * HOUR + 10 * MINUTE },
    Tier { width: 30 * MINUTE, kept: DAY + HOUR },
    Tier { width: 3 * HOUR, kept: 7 * DAY + 6 * HOUR },
    Tier { width: 12 * HOUR, kept: 31 * DAY },
    Tier { width: 3 * DAY, kept: i64::MAX },
];
pub(super) const TOP: usize = TIERS.len() - 1;

impl Tier {
    /// The start of the block that holds this time.
    pub fn floor(self, at: i64) -> i64 {
        at - at.rem_euclid(self.width)
    }

    pub fn ceil(self, at: i64) -> i64 {
        self.floor(at + self.width - 1)
    }
}

/// How far rolling and pruning have come.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Marks {
    /// The records up to this id are in sheets.
    pub rolled_id: i64,
    /// No record from this time on has been deleted.
    pub records_since: i64,
    /// Nor has a sheet of that tier. A finer tier never reaches further back than a coarser one.
    pub(super) tiers_since: [i64; TIERS.len()],
}

impl Marks {
    pub fn load(connection: &Connection) -> rusqlite::Result<Self> {
        connection.query_row("SELECT rolled_id, records_since, tiers_since FROM rollup_marks", [], |row| {
            let tiers_since = serde_json::from_str(row.get_ref(2)?.as_str()?).unwrap_or_default();
            Ok(Self { rolled_id: row.get(0)?, records_since: row.get(1)?, tiers_since })
        })
    }

    pub fn save(&self, connection: &Connection) -> rusqlite::Result<()> {
        let values =
            params![self.rolled_id, self.records_since, serde_json::json!(self.tiers_since).to_string()];
        connection
            .execute("UPDATE rollup_marks SET rolled_id = ?, records_since = ?, tiers_since = ?", values)?;
        Ok(())
    }

    /// No mark stays in the future, where a clock that was set back would leave it.
    pub fn move_to(&mut self, now: i64, oldest: i64) {
        self.records_since = self.records_since.min(now);
        for (since, tier) in self.tiers_since.iter_mut().zip(TIERS) {
            *since = (*since).max(tier.floor((now - tier.kept).max(oldest))).min(tier.floor(now));
        }
    }

    /// Whether the tier still has the block that holds this time.
    pub(super) fn has(&self, tier: usize, at: i64) -> bool {
        TIERS[tier].floor(at) >= self.tiers_since[tier]
    }

    pub(super) fn finest_at(&self, at: i64) -> Option<usize> {
        (0..=TOP).find(|&tier| self.has(tier, at))
    }
}
