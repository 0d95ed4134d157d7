"""What every form gets by including `csrf_field`. Neither its route nor its template does more.

- What was typed into a form that is refused, or whose session has ended, is put back into it
  (`drafts`, `refill`). Only its user can send it again.
- A form is acted on once, however often the browser sends it (`once`).

Neither uses the workspace's database, so neither waits for a run.
"""
