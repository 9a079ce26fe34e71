#include <countersign/extension.h>

using namespace countersign::sdk;

static Json restock(Call &call, const std::string &sku, int quantity)
{
    const Json found =
        call.database().query("SELECT name, stock FROM products WHERE sku = ?", {sku});
    if (found.value("row_count", 0) == 0)
        throw Error(found.value("error", "There is no product with the SKU " + sku + "."));

    const Json &product = found["rows"][0];
    const Details details = {{"Product", product[0]},
                             {"SKU", sku},
                             {"In stock now", product[1]},
                             {"Delivered", quantity}};
    if (!call.requestWriteConfirmation("Book a delivery and raise the product's stock.", details))
        throw Error(call.whyNotConfirmed());

    Json stock;
    call.database().inTransaction([&](Transaction &transaction) {
        transaction.write("INSERT INTO stock_movements (product_id, change, reason) "
                          "SELECT id, ?, 'delivery' FROM products WHERE sku = ?",
                          {quantity, sku});
        transaction.write("UPDATE products SET stock = stock + ? WHERE sku = ?", {quantity, sku});
        stock = transaction.query("SELECT stock FROM products WHERE sku = ?", {sku})["rows"][0][0];
    });
    return {{"sku", sku}, {"stock", stock}};
}

class Restock : public QObject, public Extension {
    Q_OBJECT
    Q_PLUGIN_METADATA(IID COUNTERSIGN_EXTENSION_IID FILE "restock.json")
    Q_INTERFACES(countersign::sdk::Extension)

    void registerWith(Server &server, const Json &) override
    {
        server.addTool(
            {"restock_product", "Book a delivery, once a person approves it."},
            {{"sku", "Such as TEA-001"}, {"quantity", "How many came", {{"minimum", 1}}}}, restock);
    }
};

#include "restock.moc"
