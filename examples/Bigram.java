// A bigram model in Java 11 or later, which answers with a ranking.
//
//   spice play 1 --model "cmd:java examples/Bigram.java"

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

public class Bigram {
    // The end of a sequence. Here it also stands for the start.
    static final int END = -1;

    public static void main(String[] args) throws IOException {
        Map<Integer, Map<Integer, Integer>> after = new HashMap<>();
        List<String> lines = Files.readAllLines(Path.of(System.getenv("SPICE_TRAIN")));
        for (String line : lines.subList(1, lines.size())) {
            String[] words = line.split(" ");
            int last = END;
            for (int i = 1; i <= words.length; i++) {
                int symbol = i < words.length ? Integer.parseInt(words[i]) : END;
                after.computeIfAbsent(last, key -> new TreeMap<>()).merge(symbol, 1, Integer::sum);
                last = symbol;
            }
        }

        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            int last = words.length > 1 ? Integer.parseInt(words[words.length - 1]) : END;
            System.out.println(after.getOrDefault(last, Map.of(END, 1)).entrySet().stream()
                .sorted((a, b) -> b.getValue() - a.getValue())
                .limit(5)
                .map(entry -> entry.getKey().toString())
                .collect(Collectors.joining(" ")));
            System.out.flush();
        }
    }
}
