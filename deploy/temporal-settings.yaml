# Temporal's dynamic configuration. The server reads it again every minute.

# Feeds sleep for hours between turns, so a large cache of them costs memory and saves little.
history.hostLevelCacheMaxSize:
  - value: 16000

# One matching host gains nothing from partitions. Raise these when Temporal spans several hosts.
matching.numTaskqueueReadPartitions:
  - value: 1
matching.numTaskqueueWritePartitions:
  - value: 1

frontend.enableServerVersionCheck:
  - value: false
