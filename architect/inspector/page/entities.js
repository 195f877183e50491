// The Entities tab: the list, the map, the chosen entity, and the plots and watches of its fields.

import { details } from './details.js';
import { h } from './dom.js';
import { entityList } from './list.js';
import { entityMap } from './map.js';
import { monitors } from './monitors.js';

export const entitiesTab = () => h('.entities', entityList(), entityMap(), details(), monitors());
