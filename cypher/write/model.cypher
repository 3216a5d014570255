// List a model, or note that its files have changed.
MERGE (m:Model {name: $name})
SET m.recipe = $recipe, m.figures = $figures, m.card = $card, m.edition = $edition,
    m.current = coalesce(m.current, false)
