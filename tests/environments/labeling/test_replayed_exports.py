def test_a_replay_keeps_an_exports_times_and_seconds(simulate, tmp_path):
    path = tmp_path / "batch.csv"
    path.write_text(
        "HITId,WorkerId,SubmitTime,WorkTimeInSeconds,Answer.q1,Answer.q2,Answer.sure\n"
        "H,a,Tue Feb 19 00:00:30 PST 2019,30,x,y,1\n"
        "H,b,Tue Feb 19 00:02:00 PST 2019,8,y,y,2\n"
    )
    environment = {"kind": "labeling", "replay": {"answers": str(path), "answer": "q*"}}
    events = simulate({"duration": "1d", "environment": environment}).table("events")
    answers = events[events["event"] == "answer"]
    assert (answers["time"] - 8 * 3600).tolist() == [30, 30, 120, 120]
    assert answers["seconds"].tolist() == [15, 15, 4, 4]
