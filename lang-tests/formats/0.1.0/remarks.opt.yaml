--- !Passed
Pass: 'promote'
Name: 'address not taken'
DebugLoc: { File: 'sample.c', Line: 10, Column: 17 }
Function: 'next'
Args:
  - String: 'variables moved out of memory: 2'
...
--- !Passed
Pass: 'promote'
Name: 'address not taken'
DebugLoc: { File: 'sample.c', Line: 12, Column: 13 }
Function: 'count'
Args:
  - String: 'variables moved out of memory: 2'
...
--- !Passed
Pass: 'promote'
Name: 'address not taken'
DebugLoc: { File: 'sample.c', Line: 21, Column: 5 }
Function: 'task'
Args:
  - String: 'variables moved out of memory: 2'
...
--- !Passed
Pass: 'dead-code'
Name: 'unused value'
DebugLoc: { File: 'sample.c', Line: 30, Column: 5 }
Function: 'main'
Args:
  - String: 'instructions removed: 1'
...
--- !Passed
Pass: 'cfg'
Name: 'needless block'
DebugLoc: { File: 'sample.c', Line: 10, Column: 17 }
Function: 'next'
Args:
  - String: 'blocks removed: 1'
...
--- !Passed
Pass: 'cfg'
Name: 'needless block'
DebugLoc: { File: 'sample.c', Line: 12, Column: 13 }
Function: 'count'
Args:
  - String: 'blocks removed: 2'
...
--- !Passed
Pass: 'cfg'
Name: 'needless block'
DebugLoc: { File: 'sample.c', Line: 21, Column: 5 }
Function: 'task'
Args:
  - String: 'blocks removed: 2'
...
--- !Passed
Pass: 'cfg'
Name: 'needless block'
DebugLoc: { File: 'sample.c', Line: 30, Column: 5 }
Function: 'main'
Args:
  - String: 'blocks removed: 2'
...
--- !Passed
Pass: 'values'
Name: 'repeated computation'
DebugLoc: { File: 'sample.c', Line: 30, Column: 5 }
Function: 'main'
Args:
  - String: 'values reused: 1'
...
--- !Analysis
Pass: 'predict'
Name: 'branch probability'
DebugLoc: { File: 'sample.c', Line: 10, Column: 45 }
Function: 'next'
Args:
  - String: 'true 53.6% of the time (gnn)'
...
--- !Analysis
Pass: 'predict'
Name: 'switch probabilities'
DebugLoc: { File: 'sample.c', Line: 14, Column: 5 }
Function: 'count'
Args:
  - String: 'the likeliest of 2 targets has 57.1% (gnn)'
...
--- !Analysis
Pass: 'predict'
Name: 'branch probability'
DebugLoc: { File: 'sample.c', Line: 23, Column: 49 }
Function: 'task'
Args:
  - String: 'true 89.4% of the time (gnn)'
...
--- !Analysis
Pass: 'predict'
Name: 'branch probability'
DebugLoc: { File: 'sample.c', Line: 32, Column: 23 }
Function: 'main'
Args:
  - String: 'true 43.5% of the time (gnn)'
...
--- !Passed
Pass: 'inline'
Name: 'forest''s vote'
DebugLoc: { File: 'sample.c', Line: 24, Column: 9 }
Function: 'task'
Args:
  - String: '''count'' inlined into ''task'': forest''s vote (98% for; share of run for its growth = 1.68; growth if all calls go = -6; share of run = -2.64)'
...
--- !Passed
Pass: 'inline'
Name: 'forest''s vote'
DebugLoc: { File: 'sample.c', Line: 25, Column: 13 }
Function: 'task'
Args:
  - String: '''next'' inlined into ''task'': forest''s vote (95% for; share of run for its growth = 1.49; growth if all calls go = -5; share of run = -2.83)'
...
--- !Passed
Pass: 'cfg'
Name: 'needless block'
DebugLoc: { File: 'sample.c', Line: 21, Column: 5 }
Function: 'task'
Args:
  - String: 'blocks removed: 4'
...
--- !Missed
Pass: 'inline'
Name: 'forest''s vote'
DebugLoc: { File: 'sample.c', Line: 32, Column: 9 }
Function: 'main'
Args:
  - String: '''task'' not inlined into ''main'': forest''s vote (48% for; share of run for its growth = -2.86; overhead share = 0.00447; callee cycles = 9.39)'
...
--- !Analysis
Pass: 'predict-context'
Name: 'branch probability'
DebugLoc: { File: 'sample.c', Line: 23, Column: 49 }
Function: 'task'
Args:
  - String: 'true 89.8% of the time (gnn)'
...
--- !Analysis
Pass: 'predict-context'
Name: 'switch probabilities'
DebugLoc: { File: 'sample.c', Line: 14, Column: 5 }
Function: 'task'
Args:
  - String: 'the likeliest of 2 targets has 57.7% (gnn)'
  - String: ' in '
  - Context: 'count@24:9'
...
--- !Analysis
Pass: 'predict-context'
Name: 'branch probability'
DebugLoc: { File: 'sample.c', Line: 10, Column: 45 }
Function: 'task'
Args:
  - String: 'true 52.8% of the time (gnn)'
  - String: ' in '
  - Context: 'next@25:13'
...
--- !Analysis
Pass: 'heat'
Name: 'share of the run'
DebugLoc: { File: 'sample.c', Line: 21, Column: 5 }
Function: 'task'
Args:
  - String: '''task'' is expected to take 93.7% of the run'
...
--- !Analysis
Pass: 'heat'
Name: 'share of the run'
DebugLoc: { File: 'sample.c', Line: 30, Column: 5 }
Function: 'main'
Args:
  - String: '''main'' is expected to take 6.35% of the run'
...
--- !Missed
Pass: 'vectorize'
Name: 'control flow in the loop'
DebugLoc: { File: 'sample.c', Line: 23, Column: 49 }
Function: 'task'
Args:
  - String: 'loop not vectorized: control flow in the loop'
...
--- !Passed
Pass: 'vectorize'
Name: 'straight-line code vectorized'
DebugLoc: { File: 'sample.c', Line: 31, Column: 19 }
Function: 'main'
Args:
  - String: 'basic block part vectorized using 16 byte vectors'
...
