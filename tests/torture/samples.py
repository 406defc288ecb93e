"""Samples of the files that users bring to `forklore import`."""

import json

TABLE = '[mutation]\n[characters.ana]\nname = "Añá"\n[trackers.plan]\nevery = 2\n'
LEDGER = """day,action,actor,arguments,dice
1,check,Añá,stat=boldly difficulty=8,9
,note,,text=Ana's plan; take two,
2,roll,ana,expression=2d6,"3,4"
2,roll,ana,expression=2d6,"3,4"
2,end-day,,,6
4,note,,"text=""=1+1"" ",
"""
ROLLS = """Episode,Time,Player,Character,Type of Roll,Total Value,Natural Value,Notes
33.1,0:10:00,P,Vex,Stealth,25,18,
33.2,0:11:00,P,Vex,Attack,Nat20,null,wow
33.2,0:12:00,Q,Grog,Damage,14,9,
34,0:01:00,Q,Grog,Attack,Unknown,Unknown,
34,0:02:00,Q,Grog,Attack,7,,
"""


def message(key, time, *totals, **more):
    die = {"faces": 20, "results": [{"result": 3, "active": False}, {"result": 17, "active": True}]}
    rolls = [
        json.dumps(
            {"formula": "2d20kh + @mod[fire]", "total": total, "terms": [die, "+", {"number": 2}]}
        )
        for total in totals
    ]
    form = {"roll": rolls[0]} if len(rolls) == 1 else {"rolls": rolls}
    return json.dumps(
        {
            "_id": key,
            "timestamp": time,
            "speaker": {"alias": "Ana"},
            "flavor": "Stealth",
            **form,
            **more,
        }
    )
