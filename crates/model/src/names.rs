//! The names of figures, as people type them.

const ALIASES: [(&str, &str); 3] = [("sensitivity", "recall"), ("tpr", "recall"), ("ppv", "precision")];
const NEAREST_SHOWN: usize = 3;

/// With each word between its dots as outputs spell it.
pub(crate) fn canonical(name: &str) -> String {
    let spell = |word| ALIASES.iter().find(|&&(alias, _)| alias == word).map_or(word, |&(_, name)| name);
    Vec::from_iter(name.trim().split('.').map(spell)).join(".")
}

/// Says that `name` is not among `known`, and which of those are most like it.
pub fn unknown_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let typed = canonical(&name.to_lowercase());
    // A name with a part left out, such as auc for roc_auc, is nearer than its number of edits suggests.
    let likeness = |known: &str| {
        strsim::normalized_damerau_levenshtein(&typed, known) + f64::from(known.contains(&typed))
    };
    let mut nearest = Vec::from_iter(known.into_iter().map(|known| (likeness(known), known)));
    nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let nearest = Vec::from_iter(nearest.into_iter().take(NEAREST_SHOWN).map(|(_, known)| known));
    format!("there is no {name:?}; the nearest are {}", nearest.join(", "))
}
