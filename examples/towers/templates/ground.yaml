field: {components: [Sprite], image: images/field.png, scale: 0.020833333, layer: -3}  # 48 pixels to a cell
verge: {components: [Sprite], image: sheet, frame: 10, layer: -2}
road: {extends: verge, frame: 11, layer: -1}
cave: {extends: verge, frame: 12, layer: 2, offset: [0.2, -0.1]}
castle: {extends: cave, frame: 13, offset: [-0.25, -0.15]}
