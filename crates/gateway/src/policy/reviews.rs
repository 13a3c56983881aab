//! The calls that wait for the user's answer.

use indexmap::IndexMap;
use mcpdeck_api::{ApiError, ErrorCode, Review, ReviewAnswer};
use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};

pub(crate) const MAX_WAITING: usize = 64;

#[derive(Default)]
pub struct Reviews {
    open: Mutex<IndexMap<String, (Review, oneshot::Sender<ReviewAnswer>)>>,
    changed: watch::Sender<()>,
}

/// Takes a review off the list, however its call ends.
struct Listed<'a>(&'a Reviews, String);

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        self.0.open.lock().shift_remove(&self.1);
        self.0.changed.send_replace(());
    }
}

impl Reviews {
    /// The oldest first.
    pub fn list(&self) -> Vec<Review> {
        self.open.lock().values().map(|(review, _)| review.clone()).collect()
    }

    pub fn count(&self) -> usize {
        self.open.lock().len()
    }

    pub fn get(&self, id: &str) -> Result<Review, ApiError> {
        self.open.lock().get(id).map(|(review, _)| review.clone()).ok_or_else(|| gone(id))
    }

    /// "Always" also answers the other calls of that tool that wait.
    pub fn answer(&self, id: &str, answer: ReviewAnswer) -> Result<(), ApiError> {
        let mut open = self.open.lock();
        let (review, call) = open.shift_remove(id).ok_or_else(|| gone(id))?;
        let is_answered_too = |_: &String, (other, _): &mut (Review, _)| {
            answer == ReviewAnswer::Always && (&other.server, &other.tool) == (&review.server, &review.tool)
        };
        for call in
            std::iter::once(call).chain(open.extract_if(.., is_answered_too).map(|(_, (_, call))| call))
        {
            let _ = call.send(answer);
        }
        Ok(())
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Dropping the future withdraws the question.
    pub(crate) async fn ask(&self, review: Review) -> ReviewAnswer {
        let (call, answer) = oneshot::channel();
        let _listed = Listed(self, review.id.clone());
        self.open.lock().insert(review.id.clone(), (review, call));
        self.changed.send_replace(());
        answer.await.unwrap_or(ReviewAnswer::No)
    }
}

fn gone(id: &str) -> ApiError {
    ApiError::new(ErrorCode::NotFound, format!("no call waits under the id {id:?}")).with_hint(
        "it may have been answered, or its host gave up; `mcpdeck review list` shows those that wait",
    )
}
