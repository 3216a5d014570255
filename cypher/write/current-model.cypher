// Make one model current. The one that is `dropped` leaves the order that a rollback follows.
MATCH (m:Model)
SET m.current = (m.name = $name),
    m.turn = CASE WHEN m.name = $name THEN $turn WHEN m.name <> $dropped THEN m.turn END
