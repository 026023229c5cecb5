// Package prose puts settings into the words of a paper: without flags, and with the sources of each method.
package prose

import (
	"slices"
	"strings"
)

// List joins words as "a, b and c", or with another last word.
func List(words []string, last string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + last + " " + words[len(words)-1]
}

// references are the sources, by the words that cite them.
var references = map[string]string{
	"Barker and Rayens, 2003": "Barker, M. and Rayens, W. (2003). " +
		"Partial least squares for discrimination. Journal of Chemometrics 17, 166–173.",
	"Brown et al., 2001": "Brown, L. D., Cai, T. T. and DasGupta, A. (2001). " +
		"Interval estimation for a binomial proportion. Statistical Science 16, 101–133.",
	"Fawcett, 2006": "Fawcett, T. (2006). An introduction to ROC analysis. Pattern Recognition Letters 27, 861–874.",
	"Hammer and Villmann, 2002": "Hammer, B. and Villmann, T. (2002). " +
		"Generalized relevance learning vector quantization. Neural Networks 15, 1059–1068.",
	"Kohonen, 1997": "Kohonen, T. (1997). Self-Organizing Maps, 2nd edition. Springer, Berlin.",
	"Ledoit and Wolf, 2004": "Ledoit, O. and Wolf, M. (2004). A well-conditioned estimator for " +
		"large-dimensional covariance matrices. Journal of Multivariate Analysis 88, 365–411.",
	"Mwebaze et al., 2010": "Mwebaze, E., Schneider, P., Schleif, F.-M., Haase, S., Villmann, T. and Biehl, M. (2010). " +
		"Divergence based learning vector quantization. ESANN 2010.",
	"Nadeau and Bengio, 2003": "Nadeau, C. and Bengio, Y. (2003). " +
		"Inference for the generalization error. Machine Learning 52, 239–281.",
	"Sato and Yamada, 1996": "Sato, A. and Yamada, K. (1996). Generalized learning vector quantization. " +
		"Advances in Neural Information Processing Systems 8, 423–429.",
	"Schneider et al., 2009a": "Schneider, P., Biehl, M. and Hammer, B. (2009a). " +
		"Adaptive relevance matrices in learning vector quantization. Neural Computation 21, 3532–3561.",
	"Schneider et al., 2009b": "Schneider, P., Biehl, M. and Hammer, B. (2009b). " +
		"Distance learning in discriminative vector quantization. Neural Computation 21, 2942–2969.",
	"Seo and Obermayer, 2003": "Seo, S. and Obermayer, K. (2003). " +
		"Soft learning vector quantization. Neural Computation 15, 1589–1604.",
}

// References lists the sources that a text cites, by their authors.
func References(text string) (cited []string) {
	for citation, reference := range references {
		if strings.Contains(text, citation) {
			cited = append(cited, reference)
		}
	}
	slices.Sort(cited)
	return cited
}
