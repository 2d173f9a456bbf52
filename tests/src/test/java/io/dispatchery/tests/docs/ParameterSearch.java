package io.dispatchery.tests.docs;

import io.dispatchery.client.Actor;
import io.dispatchery.client.Completions;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Ref;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;

/** Searches for a learning rate that fits y = 3x. Hopeless trials stop early, and an actor holds the best model. */
final class ParameterSearch {
    private static final int ROUNDS = 20;

    private ParameterSearch() {}

    record Model(double weight, double loss) {}

    /** It lives on an executor, and need not be serializable. */
    static final class Leader {
        private final Map<Integer, Double> leastLossByRound = new HashMap<>();
        private Model best = new Model(0, Double.POSITIVE_INFINITY);

        /** Returns whether the trial should go on, which it should unless it is far behind another. */
        boolean report(int round, Model model) {
            best = model.loss() < best.loss() ? model : best;
            return model.loss() <= 10 * leastLossByRound.merge(round, model.loss(), Math::min);
        }

        double predict(double x) {
            return best.weight() * x;
        }
    }

    /** One step of gradient descent. */
    static Model train(double[] xs, double weight, double rate) {
        double square = DoubleStream.of(xs).map(x -> x * x).average().orElseThrow();
        double next = weight - rate * 2 * square * (weight - 3);
        return new Model(next, square * (next - 3) * (next - 3));
    }

    static double trial(double[] xs, double rate, Actor<Leader> leader) throws Exception {
        Model model = new Model(0, Double.POSITIVE_INFINITY);
        for (int i = 0; i < ROUNDS; i++) {
            int round = i;
            Model trained = train(xs, model.weight(), rate);
            model = trained;
            if (!leader.call(state -> state.report(round, trained)).get()) {
                break;
            }
        }
        return model.loss();
    }

    static double searchAndPredict(Dispatchery cluster, List<Double> rates, double x) throws Exception {
        try (Actor<Leader> leader = cluster.actor(Leader::new)) {
            Ref<double[]> data = cluster.compute(
                    () -> DoubleStream.iterate(0, v -> v < 1, v -> v + 1e-4).toArray());
            List<Ref<Double>> trials = rates.stream()
                    .map(rate -> cluster.compute(data, xs -> trial(xs, rate, leader)))
                    .toList();
            for (Ref<Double> loss : Completions.of(trials)) {
                if (loss.get() < 1e-9) {
                    trials.forEach(other -> other.cancel(true));
                    break;
                }
            }
            return leader.call(state -> state.predict(x)).get();
        }
    }
}
