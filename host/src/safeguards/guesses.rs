//! The passwords that a message may name in its own text.

use postern_mail::Message;

const MAX_PASSWORDS: usize = 20;
const MAX_CHARS: usize = 128;
/// How many words after a cue can be the password, as in "the password for the archive is …".
const REACH: usize = 8;
const CUES: [&str; 12] = [
    "pass",
    "pwd",
    "pw:",
    "pin",
    "code",
    "kennwort",
    "contraseña",
    "senha",
    "wachtwoord",
    "пароль",
    "hasło",
    "lösenord",
];
const AROUND: &str = "\"'“”‘’«»„()[]<>*";

/// `given`, and then the likeliest words of the text.
pub fn beside(given: &[String], message: &Message) -> Vec<String> {
    let text = format!("{}\n{}", message.subject, postern_mail::preview::plain_text(message));
    let (mut found, mut since_cue, mut is_announced) = (Vec::new(), REACH, false);
    for word in text.split_whitespace().take(20_000) {
        let lower = word.to_lowercase();
        let is_cue = CUES.iter().any(|cue| lower.trim_start_matches(|c: char| !c.is_alphabetic()).starts_with(cue));
        let joined = word.split_once([':', '=']).map(|(_, rest)| rest).filter(|_| is_cue);
        for raw in joined.into_iter().chain((since_cue < REACH).then_some(word)) {
            let is_odd = raw.chars().skip(1).any(|c| c.is_numeric() || c.is_uppercase());
            let bare = raw.trim_end_matches(['.', ',', ';']).trim_matches(|c| AROUND.contains(c));
            let rank = u8::from(!is_announced && joined.is_none()) + u8::from(!is_odd);
            found.extend([(rank, bare), (rank + 1, bare.trim_end_matches('!')), (rank + 1, raw)]);
        }
        since_cue = if is_cue { 0 } else { since_cue + 1 };
        is_announced =
            is_cue || word.ends_with([':', '=']) || ["is", "ist", "est", "es", "lautet"].contains(&lower.as_str());
    }
    found.sort_by_key(|(rank, _)| *rank);
    let mut passwords = given.to_vec();
    for (_, word) in found {
        if passwords.len() < MAX_PASSWORDS
            && (3..=MAX_CHARS).contains(&word.chars().count())
            && !passwords.iter().any(|known| known == word)
        {
            passwords.push(word.to_owned());
        }
    }
    passwords
}
