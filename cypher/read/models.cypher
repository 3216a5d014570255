// The saved models: all of them, the current one, or one by name.
// $which = "all": all, current, or a name
// Returns: name text, current bool, turn int, recipe text, figures text, card text, edition text
MATCH (m:Model)
WHERE $which = 'all' OR m.name = $which OR ($which = 'current' AND m.current)
RETURN m.name AS name, m.current AS current, m.turn AS turn, m.recipe AS recipe, m.figures AS figures,
       m.card AS card, m.edition AS edition
ORDER BY name
