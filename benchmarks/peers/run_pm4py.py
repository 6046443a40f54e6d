"""pm4py's inductive miner and its token replay, as its manual has them for a CSV file.

run_pm4py.py discover|replay LOG.csv NET.pnml
"""

import sys

import pandas as pd
import pm4py

job, log_path, net_path = sys.argv[1:]
log = pm4py.format_dataframe(
    pd.read_csv(log_path), case_id="trace_id", activity_key="phase_id", timestamp_key="time"
)
if job == "discover":
    pm4py.write_pnml(*pm4py.discover_petri_net_inductive(log), net_path)
else:
    traces = pm4py.conformance_diagnostics_token_based_replay(log, *pm4py.read_pnml(net_path))
    print(sum(not each["trace_is_fit"] for each in traces), "of", len(traces), "do not fit")
