//! What can be seen of a page on a phone, on a desktop and on paper, in both browsers and both themes.

use serde_json::json;

use super::browser::{Browser, DESKTOP, Medium, View};
use super::{csv, draw, rows, week};

const PHONE: View = (Medium::Light, 390);
/// The last is the width of A4 between its margins.
const VIEWS: [View; 5] = [PHONE, (Medium::Dark, 390), DESKTOP, (Medium::Dark, 1280), (Medium::Paper, 700)];

const FAULTS: &str = r##"
    find("details").forEach((folded) => (folded.open = true));
    const width = document.documentElement.clientWidth;
    const shown = (selector) => find(selector).filter((element) => element.getClientRects().length);
    const named = (elements) => elements.slice(0, 3).map((element) => element.textContent.trim());
    const box = (element) => element.getBoundingClientRect();
    const isOutside = (element, { left, right }, slack = 1) => box(element).left < left - slack || box(element).right > right + slack;
    // Firefox gives the text of a picture a box that is wider than its letters.
    const isCut = (label) => isOutside(label, box(label.ownerSVGElement), 3);

    const hasBrokenNumber = (cell) => {
        const number = /^\S*\d$/.exec(cell.firstChild?.nodeValue?.split(" ")[0] ?? "");
        if (!number) return false;
        const range = new Range();
        range.setStart(cell.firstChild, 0);
        range.setEnd(cell.firstChild, number[0].length);
        return new Set([...range.getClientRects()].map(({ top }) => top)).size > 1;
    };
    const labels = shown("svg text").filter((text) => text.textContent.trim());
    const pixels = (text) => parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a;

    const luminance = (colour) => {
        const [red, green, blue] = colour.match(/[\d.]+/g).map((level) => (level / 255) ** 2.2);
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const ground = (element) => {
        const colour = getComputedStyle(element).backgroundColor;
        return colour !== "rgba(0, 0, 0, 0)" ? colour : element.parentElement ? ground(element.parentElement) : "255 255 255";
    };
    const isFaint = (element) => {
        const style = getComputedStyle(element);
        const ratio = luminance(element.tagName === "text" ? style.fill : style.color) / luminance(ground(element));
        return Math.max(ratio, 1 / ratio) < 4.5;
    };

    // Only a desktop may scroll a table sideways, and there its names and verdicts must stay.
    find(".scroll").forEach((table) => (table.scrollLeft = table.scrollWidth));
    const cells = width > 1000 ? "#gates td, #slices :is(.verdict, .verdict + td), .matrix b" : "td, th, dd, li";
    return {
        isDark: luminance(ground(document.body)) < 0.2,
        faults: {
            pageScrolls: document.documentElement.scrollWidth > width,
            tablesScroll: width > 1000 ? [] : named(shown(".scroll").filter((table) => table.scrollLeft > 0)),
            outOfView: named(shown(cells).filter((cell) => isOutside(cell, box(cell.closest("section, body"))))),
            clipped: named(shown("td").filter((cell) => cell.scrollWidth > cell.clientWidth + 1)),
            broken: named(shown("td:not(.words), .matrix b").filter(hasBrokenNumber)),
            tinyLabels: named(labels.filter((text) => pixels(text) < 9.5)),
            cutLabels: named(labels.filter(isCut)),
            faint: named(shown("h1, h2, p, td, small, li, button, svg text").filter(isFaint)),
        },
    };"##;

#[test]
fn nothing_is_cut_tiny_or_faint() {
    let long = "a_name_with_no_place_to_break_".repeat(4);
    let input = csv(&rows(1200), |index| format!("{long}{},{},{}", index % 2, week(index % 5), 983_000));
    let input = input.replacen("group", "group,week(ts),amount", 1).replacen("old", &long, 1);
    let gates = |name| format!("--require {name}>0.99 --require {name}.low>0.1 --require-each-slice");
    let shared =
        format!("--title {long} --by group --by week(ts) --at fpr<=0.1 --cost-fp 1 --cost-fn 9 --ci 0.95");
    let pages = [
        ("eval", format!("--score {long} --score new --weight amount {}", gates("roc_auc"))),
        ("compare", format!("--baseline {long} --candidate new {}", gates("delta.log_loss"))),
    ];
    let pages = pages.map(|(command, flags)| draw(command, &format!("{flags} {shared}"), &[], &input).0);
    let views = Vec::from_iter(pages.iter().flat_map(|page| VIEWS.map(|view| (page.as_str(), view))));
    let none = json!({
        "pageScrolls": false, "tablesScroll": [], "outOfView": [], "clipped": [], "broken": [],
        "tinyLabels": [], "cutLabels": [], "faint": [],
    });
    for browser in Browser::both() {
        for (answer, (_, view)) in browser.ask_each(&views, FAULTS).iter().zip(&views) {
            assert_eq!(answer["faults"], none, "{browser:?}, {view:?}");
            assert_eq!(answer["isDark"], view.0 == Medium::Dark, "{browser:?}, {view:?}");
        }
    }
}

#[test]
fn slices_are_found_and_sorted_and_a_target_is_met_at_both_widths() {
    // Ten rows of each class make a false positive rate of 0.1 for each negative that is flagged.
    let line = |step: u32| {
        format!("{},{step},{}\n", step % 2, ["Rome", "Paris", "Bern", "Parma"][step as usize / 5])
    };
    let input = "y,s,city\n".to_owned() + &(0..20).map(line).collect::<String>();
    let (page, _) =
        draw("eval", "--score s --by city --threshold 9 --require-slices recall>0.9", &[], &input);
    let script = r##"
        const names = () => texts("#slices tbody tr:not([hidden]) .words").join(" ").replaceAll("city=", "");
        const sort = (title) => find("#slices th button").find((button) => button.textContent === title).click();
        const seen = [names()];
        for (const step of [() => sort("Slice"), () => sort("Verdict"), () => type("[type=search]", "PAR")]) {
            step();
            seen.push(names());
        }
        type(".target input", "25%");
        return [...seen, ...texts("#found, output, .answer").sort()];"##;
    let wanted = json!([
        "Paris Rome Bern Parma",
        "Bern Paris Parma Rome",
        "Paris Rome Bern Parma",
        "Paris Parma",
        "15.0",
        "2 of 4 lines match",
        "Nearest stored point that meets False positive rate ≤ 25%: it has 0.2. \
         Its counts are true, but an operating point may come nearer.",
    ]);
    for browser in Browser::both() {
        let answers = browser.ask_each(&[(&page, PHONE), (&page, DESKTOP)], script);
        assert_eq!(answers, [wanted.clone(), wanted.clone()], "{browser:?}");
    }
}
