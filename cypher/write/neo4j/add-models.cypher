// Add the list of models.
UNWIND range(0, $last) AS i
CREATE (:Model {
  name: $name[i], current: $current[i], turn: $turn[i], recipe: $recipe[i], figures: $figures[i], card: $card[i],
  edition: $edition[i]
})
