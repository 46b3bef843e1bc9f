"""Seeded random programs and schedules. `cases.make_case` picks among the kinds."""
