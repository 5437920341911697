# recommenderlab's side of versus_recommenderlab.py: Rscript versus_recommenderlab.R FOLDER METHOD
# Reads the split in FOLDER and writes METHOD-stars.csv, METHOD-lists.csv and METHOD-time.csv there.
suppressMessages(library(recommenderlab))
arguments <- commandArgs(trailingOnly = TRUE)
method <- arguments[2]
path <- function(name) file.path(arguments[1], paste0(name, ".csv"))
save_as <- function(frame, name) write.csv(frame, path(paste0(method, "-", name)), row.names = FALSE)

train <- read.csv(path("train"))
shown <- read.csv(path("shown"))
hidden <- read.csv(path("hidden"))
items <- sort(unique(c(train$item, shown$item, hidden$item)))
tested <- sort(unique(shown$user))

as_matrix <- function(ratings) {
  users <- sort(unique(ratings$user))
  new("realRatingMatrix", data = sparseMatrix(
    i = match(ratings$user, users), j = match(ratings$item, items),
    x = as.numeric(ratings$rating), dims = c(length(users), length(items)),
    dimnames = list(users, items)
  ))
}
known <- as_matrix(train)
histories <- as_matrix(shown)

set.seed(0)
fitting <- system.time(model <- Recommender(known, method = toupper(method)))
rating <- system.time(stars <- predict(model, histories, type = "ratings"))
listing <- system.time(lists <- predict(model, histories, type = "topNList", n = 30))

cells <- cbind(match(hidden$user, tested), match(hidden$item, items))
save_as(data.frame(predicted = as(stars, "matrix")[cells]), "stars")
save_as(
  data.frame(user = rep(tested, lengths(lists@items)), item = items[unlist(lists@items)]), "lists"
)
steps <- rbind(fitting, rating, listing)
save_as(data.frame(step = rownames(steps), wall = steps[, 3], cpu = steps[, 1] + steps[, 2]), "time")
