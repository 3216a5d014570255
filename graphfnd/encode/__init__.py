"""From texts and pictures to vectors. Each distinct input is encoded once and cached."""
