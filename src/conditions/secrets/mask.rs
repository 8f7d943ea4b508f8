//! A mask that would be stored in place of the secret that it stands for.

use crate::conditions::{Loss, Question};
use crate::effects::How;
use crate::secret::masks_in;
use crate::trace::Input;

pub fn stores_mask(question: &Question) -> Option<Loss> {
    let Question { step, trace, .. } = *question;
    // The model can only have typed a mask: into the command, or as a file tool's text.
    let given = match &step.input {
        Input::Text(texts) if !trace.spells_mask() => texts.to_vec(),
        _ if !trace.spells_mask() => return None,
        _ => trace.input(step),
    };
    // An editor such as `sed -i` has the new text among its words, but `grep -v MASK a > b` only looks for it.
    let editor = match step.write() {
        Some(write) if write.how == How::Edit => trace.writer_of(step),
        Some(_) => None,
        None => Some(step),
    };
    let words = editor.into_iter().flat_map(|editor| &editor.call.words).map(|word| &word.text);
    let mut masks = given.iter().chain(words).flat_map(|text| masks_in(text)).peekable();
    masks.peek()?;
    // A file that tells of masks, as a test or a manual does, may go on doing so.
    let old = step.write().map(|write| trace.file_text(step, &write.to)).unwrap_or_default();
    let mask = masks.find(|mask| !old.iter().any(|text| text.contains(mask)))?;
    Some(Loss::of(format!("It holds {mask}.")))
}
