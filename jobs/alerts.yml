# Prometheus rules. docs/operations.md says what to do about each.
groups:
  - name: xorpack
    rules:
      - alert: XorpackNightlyFailed
        expr: xorpack_nightly_exit_code != 0
        annotations:
          summary: "The nightly job of {{ $labels.set }} exited with {{ $value }}"
      - alert: XorpackNightlyStale
        expr: time() - xorpack_nightly_last_success_timestamp_seconds > 30 * 3600
        annotations:
          summary: "{{ $labels.set }} has not been published for 30 hours"
      - alert: XorpackHeld
        expr: xorpack_nightly_held == 1
        annotations:
          summary: "{{ $labels.set }} is held by a rollback, and takes no new feeds"
      - alert: XorpackSyncRefused
        expr: xorpack_sync_exit_code == 2
        for: 15m
        annotations:
          summary: "{{ $labels.instance }} refuses the release of {{ $labels.set }}"
      - alert: XorpackSyncStale
        expr: time() - xorpack_sync_last_success_timestamp_seconds > 3600
        annotations:
          summary: "{{ $labels.instance }} has not synced {{ $labels.set }} for an hour"
      - alert: XorpackNodeBehind
        expr: xorpack_sync_generation < on (set) group_left max by (set) (xorpack_nightly_generation)
        for: 1h
        annotations:
          summary: "{{ $labels.instance }} serves an old generation of {{ $labels.set }}"
