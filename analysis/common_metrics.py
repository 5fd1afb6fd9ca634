"""The words for the metrics that the engine and the built-in components give in any environment."""

from ..core.vocabulary import Metric, Vocabulary

_LEADING = ("accuracy_targeted", "rmse_targeted", "test_", "shown_targeted", "attention_targeted")


def common_metrics(words: Vocabulary, answer_unit: str = "") -> dict[str, Metric]:
    """In an environment's own nouns."""
    agents, items, answers, turns = map(
        words.plural, (words.agent, words.item, words.answer, words.turn)
    )
    share, scale, money = f"share of {items}", answer_unit or f"units of the {answers}", "money"
    on_truth = "of the same learner when it is trained on the true labels"
    rows = {
        "accuracy": ("Accuracy", share, f"The share of {items} whose inferred label is right."),
        "accuracy_targeted": (
            "Accuracy on targets", share, f"Accuracy on the {items} that attackers have chosen."),
        "rmse": (
            "RMSE", scale, "The root of the mean squared gap between inferred and true values."),
        "mae": ("Mean absolute error", scale, "The mean gap between inferred and true values."),
        "rmse_targeted": (
            "RMSE on targets", scale,
            f"The root mean squared error on the {items} that attackers have chosen."),
        "test_accuracy": (
            "Test accuracy", "share of the test set",
            "How often the trained model is right on examples that no component sees."),
        "test_accuracy_true_labels": (
            "Test accuracy from true labels", "share of the test set",
            f"The test accuracy {on_truth}."),
        "test_rmse": (
            "Test RMSE", scale,
            "The trained model's root mean squared error on examples that no component sees."),
        "test_rmse_true_labels": (
            "Test RMSE from true labels", scale, f"The test RMSE {on_truth}."),
        "camp_confidence": (
            "Confidence in the camp", "probability",
            f"How sure the method is that, of opposed camps of {agents}, it kept the honest one."),
        "answers": (_heading(answers), "total so far", f"How many {answers} have been given."),
        "accounts": ("Accounts", f"{agents} present", f"How many {agents} have an account."),
        "trust": ("Mean trust", "0 to 1", f"The component's mean score for the {agents}."),
        "attention_gini": (
            "Inequality of attention", "0 to 1",
            f"How unevenly honest {answers} are spread over the {items}. 0 is perfectly even."),
        "attention_targeted": (
            "Attention on targets", f"share of honest {answers}",
            f"The share of honest {answers} that go to the {items} that attackers have chosen."),
        "shown": ("Shown", share, f"The share of {items} that the method shows to everyone."),
        "shown_targeted": (
            "Targets shown", "share of targets",
            f"Of the {items} that attackers have chosen, the share that the method shows."),
        # A marketplace's
        "earnings": ("Earnings", f"{money} so far", "The rewards for work that was not rejected."),
        "unfair_rejections": (
            "Unfair rejections", f"{turns} so far",
            f"How many {turns} of honest {agents} have been rejected."),
        "priced_out": (
            "Priced out", f"{agents} present",
            f"How many {agents} do not work, because it pays less than they ask."),
        "quit": (
            "Quit", f"{agents} so far", f"How many {agents} have left after unfair rejections."),
        "open_hits": ("Open HITs", "HITs", "How many HITs still have work to be done."),
        "rejected": (
            "Rejected work", f"{turns} so far", f"How many {turns} any component has rejected."),
        "paid": ("Paid", f"{money} so far", "Rewards and fees for the work that is approved."),
        "spent": (
            "Spent", f"{money} so far",
            f"For a component, its audits and the {answers} it bought. For the environment, "
            "rewards and fees that are paid or owed."),
        # A component's actions
        "rejections": (
            "Rejections", f"{turns} so far", f"How many {turns} the component has rejected."),
        "discarded": (
            "Discarded after payment", f"{turns} so far",
            f"How many {turns} the component threw out when it was too late to reject them."),
        "bans": ("Bans", f"{agents} so far", f"How many {agents} the component has banned."),
        "honest_banned": (
            f"Honest {agents} banned", f"{agents} so far",
            f"How many of the banned {agents} were honest."),
        "suspensions": ("Suspensions", "suspensions so far", "How often an account was suspended."),
        "honest_suspended": (
            f"Honest {agents} suspended", "suspensions so far",
            "How many of the suspensions fell on an honest account."),
        "audits": ("Audits", f"{items} so far", f"How many {items} the component has had checked."),
        "bought": (
            "Work bought", f"{turns} so far",
            f"How many more {turns} the component has bought for {items} in doubt."),
        # An alarm's
        "alarm": ("Alarm", "1 is on, 0 is off", "Whether the alarm rang at this reading."),
        "false_alarms": (
            "False alarms", "alarms so far", "How often the alarm rang with no attack under way."),
        "peaks_detected": (
            "Attacks detected", "attacks so far",
            "How many of the timeline's attacks have set off the alarm."),
        "time_to_detection": (
            "Time to detection", "seconds",
            "The mean time from the start of a detected attack to its first alarm."),
        # An attacker's
        "attacker_spent": (
            "Attacker's spending", f"{money} so far",
            f"What attackers have paid for accounts and {answers}."),
        "attacker_earned": (
            "Attacker's earnings", f"{money} so far", "The rewards of the attackers' accounts."),
        "attacker_registered": (
            "Attacker's accounts", "accounts so far", "How many accounts attackers have opened."),
        "attacker_banned": (
            "Attacker's accounts banned", "accounts so far",
            "How many of the attackers' accounts have been banned."),
        "attacker_goal_met": (
            "Attacker's goal met", "1 is yes, 0 is no",
            "Whether what is public shows the attacker that it has what it wants."),
        "attacker_learnt": (
            "Gold that the attacker knows", items,
            f"How many {items} attackers have learnt to answer honestly."),
        "attacker_disguise": (
            "Attacker's disguise", f"share of {answers}",
            f"How often the attacker's accounts answer as honest {agents} would."),
    }  # fmt: skip
    return {
        key: Metric(
            name=name,
            unit=unit,
            meaning=meaning,
            leads=key.startswith(_LEADING),
            against=f"{key}_true_labels" if f"{key}_true_labels" in rows else "",
        )
        for key, (name, unit, meaning) in rows.items()
    }


def _heading(noun: str) -> str:
    return noun[:1].upper() + noun[1:]
