# It scrapes nothing: the collector pushes, and a retry may arrive late.
storage:
  tsdb:
    out_of_order_time_window: 10m
