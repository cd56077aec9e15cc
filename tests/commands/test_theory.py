import pytest


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("contamination --alpha 0.3 --prevalence 0.2", {"ceiling": 0.85, "risk_at_least": 0.06}),
        ("contamination --alpha 0.3 --separability 0", {"ceiling": 0.5}),
        ("identified-set --ceiling 0.85", {"total_variation": 0.7, "alpha_low": 0, "alpha_high": 0.3}),
        ("complementarity 0.80 0.90", {"joint_frontier": 0.9374, "complementarity": 0.0374}),
        ("frontier --controls 0.7,0.3 --cases 0.2,0.8 --prevalence 0.1", {"frontier": 0.75, "bayes_risk": 0.1}),
        ("frontier --separation 2", {"total_variation": 0.6827, "frontier": 0.8413}),
        ("frontier --difference 1.2,3.2 --covariance 1,0;0,4", {"frontier": 0.8413}),
        ("posterior 0.25 --prevalence 0.1", {"equal_prior_posterior": 0.75}),
        ("dobrushin --kernel 0.9,0.1;0.2,0.8", {"coefficient": 0.7, "frontier_at_most": 0.85}),
        ("dobrushin --kernel 1,0;0.5,0.5;0,1 --controls 1,0,0 --cases 0,1,0", {"frontier": 0.75}),
        ("repeats --separation 2 --reliability 0.5 --readings 3", {"frontier": 0.8068, "limit": 0.8413}),
        ("repeats --frontier 0.5355 --reliability 0.4817 --readings 2", {"frontier": 0.5412}),
        ("repeats --separation 2 --reliability 0.5 --target 0.8", {"readings": 3, "reachable": True}),
        ("repeats --separation 2 --reliability 0.5 --target 0.9", {"readings": None, "reachable": False}),
        ("modality --controls 0.6,0.1;0.2,0.1 --cases 0.1,0.2;0.4,0.3", {"changes_decision": True, "flip_rate": 0.15}),
        ("attenuation --reliability 0.5 --degree 3", {"kept": 0.125}),
        ("excess-risk --variances 0.4,0.4 --reliability 0.5", {"linear": 0.2, "advantage": 0.1}),
        ("averaging --reliability 0.5 --readings 3", {"reliability": 0.75}),
        ("sample-size --features 20 --reliability 0.25", {"heuristic_scale": 180}),
    ],
)
def test_each_command_prints_the_value_worked_by_hand(synth, store, arguments, expected):
    [row] = synth.rows("theory", *arguments.split())
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert not store.exists()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("contamination --alpha 30", 1, "Alpha must be at least 0 and at most 1, not 30"),
        ("averaging --reliability 0.5 --readings nan", 1, "at least 1"),
        ("contamination --alpha high", 2, "decimal point"),
        ("frontier --separation 1 --cases 0.5,0.5", 2, "Give --controls and --cases"),
        ("repeats --reliability 0.5", 2, "either --separation or --frontier"),
    ],
)
def test_bad_input_gets_a_message(synth, arguments, status, message):
    assert message in synth("theory", *arguments.split(), status=status).stderr
