// What to call a stage and its partitions. The stage of a function has one partition for each call.
import { shorten } from './format.js';

let functionNames = {};

export function learnNames(application) {
  ({ functionNames } = application);
}

export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const isFunction = (stage) => stage in functionNames;
export const stageLabel = (stage) => (isFunction(stage) ? `function ${shorten(functionNames[stage], 60)}` : `stage ${stage}`);
export const unit = (stage) => (isFunction(stage) ? 'call' : 'partition');
export const partitionLabel = ({ stage, partition }) => `${unit(stage)} ${partition}`;
