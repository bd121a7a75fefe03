//! Log loss is finite wherever the mean is, although the sum may be past what float64 holds.

use bineval::{Accumulator, Method, Metric, Options};

fn log_loss(scores: &[f64], weight: f64, method: Method) -> bineval::Evaluation {
    let mut accumulator = Accumulator::new(&Options::new().logits(true).method(method)).unwrap();
    accumulator.update_weighted(&vec![false; scores.len()], scores, &vec![weight; scores.len()]).unwrap();
    accumulator.report().unwrap()
}

#[test]
fn the_mean_of_huge_losses_is_right() {
    for (scores, weight, mean) in [
        (&[1.7e308, 1.6e308, 1.5e308, -1e308][..], 1.0, 1.2e308),
        (&[1e308; 1000], 1.0, 1e308),
        (&[3e30, 1e30], 1e289, 2e30),
        (&[1.5e308, 0.5e308], 1e-200, 1e308),
    ] {
        let found = log_loss(scores, weight, Method::Exact).metric(Metric::LogLoss).unwrap();
        assert!((found / mean - 1.0).abs() < 1e-12, "{found} is not {mean}");
        let bounds = log_loss(scores, weight, Method::Binned).bounds(Metric::LogLoss).unwrap();
        assert!(bounds.low <= mean && mean <= bounds.high, "{bounds:?} does not hold {mean}");
    }
}

#[test]
fn an_infinite_loss_stays_infinite() {
    assert_eq!(
        log_loss(&[f64::INFINITY, 1.0], 1.0, Method::Exact).metric(Metric::LogLoss),
        Some(f64::INFINITY)
    );
}
