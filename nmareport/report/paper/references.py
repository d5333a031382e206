"""The works that a report cites, numbered in the order that they are first cited."""

REFERENCES = {
    "lu2004": "Lu G, Ades AE. Combination of direct and indirect evidence in mixed treatment comparisons. "
    "Stat Med 2004;23:3105–24.",
    "turner2012": "Turner RM, Davey J, Clarke MJ, Thompson SG, Higgins JPT. Predicting the extent of heterogeneity in "
    "meta-analysis, using empirical data from the Cochrane Database of Systematic Reviews. "
    "Int J Epidemiol 2012;41:818–27.",
    "turner2015": "Turner RM, Jackson D, Wei Y, Thompson SG, Higgins JPT. Predictive distributions for between-study "
    "heterogeneity and simple methods for their application in Bayesian meta-analysis. Stat Med 2015;34:984–98.",
    "rhodes2015": "Rhodes KM, Turner RM, Higgins JPT. Predictive distributions were developed for the extent of "
    "heterogeneity in meta-analyses of continuous outcome data. J Clin Epidemiol 2015;68:52–60.",
    "vanvalkenhoef2016": "van Valkenhoef G, Dias S, Ades AE, Welton NJ. Automated generation of node-splitting models "
    "for assessment of inconsistency in network meta-analysis. Res Synth Methods 2016;7:80–93.",
    "rosenberger2021": "Rosenberger KJ, Xing A, Murad MH, Chu H, Lin L. Prior choices of between-study heterogeneity "
    "in contemporary Bayesian network meta-analyses: an empirical study. J Gen Intern Med 2021;36:1049–57.",
    "wang2020": "Wang Z, Lin L, Hodges JS, Chu H. The impact of covariance priors on arm-based Bayesian network "
    "meta-analyses with binary outcomes. Stat Med 2020;39:2883–900.",
    "salanti2011": "Salanti G, Ades AE, Ioannidis JPA. Graphical methods and numerical summaries for presenting "
    "results from multiple-treatment meta-analysis: an overview and tutorial. J Clin Epidemiol 2011;64:163–71.",
    "dias2013": "Dias S, Welton NJ, Sutton AJ, Caldwell DM, Lu G, Ades AE. Evidence synthesis for decision making 4: "
    "inconsistency in networks of evidence based on randomized controlled trials. Med Decis Making 2013;33:641–56.",
    "dias2013b": "Dias S, Sutton AJ, Welton NJ, Ades AE. Evidence synthesis for decision making 3: "
    "heterogeneity—subgroups, meta-regression, bias, and bias-adjustment. Med Decis Making 2013;33:618–40.",
    "chaimani2012": "Chaimani A, Salanti G. Using network meta-analysis to evaluate the existence of small-study "
    "effects in a network of interventions. Res Synth Methods 2012;3:161–76.",
    "higgins2012": "Higgins JPT, Jackson D, Barrett JK, Lu G, Ades AE, White IR. Consistency and inconsistency in "
    "network meta-analysis: concepts and models for multi-arm studies. Res Synth Methods 2012;3:98–110.",
    "papakonstantinou2018": "Papakonstantinou T, Nikolakopoulou A, Rücker G, et al. Estimating the contribution of "
    "studies in network meta-analysis: paths, flows and streams. F1000Res 2018;7:610.",
    "nikolakopoulou2020": "Nikolakopoulou A, Higgins JPT, Papakonstantinou T, et al. CINeMA: an approach for assessing "
    "confidence in the results of a network meta-analysis. PLoS Med 2020;17:e1003082.",
    "carpenter2017": "Carpenter B, Gelman A, Hoffman MD, et al. Stan: a probabilistic programming language. "
    "J Stat Softw 2017;76(1):1–32.",
    "vehtari2021": "Vehtari A, Gelman A, Simpson D, Carpenter B, Bürkner PC. Rank-normalization, folding, and "
    "localization: an improved R-hat for assessing convergence of MCMC. Bayesian Anal 2021;16:667–718.",
}


class Citations:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, key: str) -> str:
        return f"[{self._numbers.setdefault(key, len(self._numbers) + 1)}]"

    @property
    def cited(self) -> list[str]:
        return [REFERENCES[key] for key in self._numbers]
