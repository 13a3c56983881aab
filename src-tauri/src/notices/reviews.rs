//! Asks about the calls that wait for a review.

use std::collections::HashMap;

use mcpdeck_api::{AnswerReview, Review, ReviewAnswer, revealed};
use tauri::{AppHandle, Manager};

use super::show::{self, Question};
use crate::daemon::Daemon;
use crate::opener;

/// Further calls get their notification as these are answered. The window shows all.
const MOST_AT_ONCE: usize = 3;
const OPEN: (&str, &str) = ("default", "Open");
const CHOICES: [(&str, &str, ReviewAnswer); 3] = [
    ("once", "Allow once", ReviewAnswer::Once),
    ("always", "Always allow", ReviewAnswer::Always),
    ("no", "Deny", ReviewAnswer::No),
];

/// By the review's id. Dropping a question takes it off the desktop.
#[derive(Default)]
pub struct Asked(HashMap<String, Question>);

impl Asked {
    pub fn follow(&mut self, app: &AppHandle, reviews: &[Review]) {
        self.0.retain(|id, _| reviews.iter().any(|review| review.id == *id));
        for review in reviews.iter().take(MOST_AT_ONCE) {
            if !self.0.contains_key(&review.id) {
                self.0.extend(ask(app, review).map(|question| (review.id.clone(), question)));
            }
        }
    }
}

fn ask(app: &AppHandle, review: &Review) -> Option<Question> {
    let title = format!("Allow {} of {}?", revealed(&review.tool), review.server);
    let whole = format!("{} asks with {}", revealed(&review.host), revealed(&review.arguments));
    // Nobody may allow what they were shown only a part of.
    let (body, choices) = match show::fits(&title) && show::fits(&whole) {
        true => (whole, &CHOICES[..]),
        false => (
            format!("{} asks. Its arguments are long; read them in mcpdeck.", revealed(&review.host)),
            &CHOICES[2..],
        ),
    };
    let buttons: Vec<_> = choices.iter().map(|(key, label, _)| (*key, *label)).chain([OPEN]).collect();
    let (app, id) = (app.clone(), review.id.clone());
    let pressed = move |key: &str| match choices.iter().find(|(known, ..)| *known == key) {
        Some(&(_, _, answer)) => {
            if let Err(error) = app.state::<Daemon>().call(&AnswerReview { id, answer }) {
                let _ = show::show("Your answer was not taken", &error.message);
            }
        }
        None if key == OPEN.0 => opener::open(&app, None),
        None => {}
    };
    show::ask(&title, &body, &buttons, pressed).ok()
}
